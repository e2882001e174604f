#include "run/mpi_env.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "machine/tasks.h"

/* mpirun within a Slurm job hands down Slurm's variables too, which are then its daemon's. */
static const struct dialect {
    char rank[24], size[24], local_rank[28], local_size[28], step[16];
} dialects[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE", "PMIX_NAMESPACE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_JOBID"},
    {"PMIX_RANK", "", "", "", "PMIX_NAMESPACE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
     "MV2_COMM_WORLD_LOCAL_SIZE", ""},
    {"PALS_RANKID", "", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_APID"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", "", "FLUX_JOB_ID"},
    {"SLURM_PROCID", "", "", "", "SLURM_STEP_ID"},
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The variable's value as a number, or -1 if it has none. */
static int64_t number_in(const char *name)
{
    const char *text = variable(name);
    char *end = NULL;
    const long long number = text ? strtoll(text, &end, 10) : -1;
    return text && end != text && !*skip_space(end) && number >= 0 && number < INT32_MAX ? number
                                                                                         : -1;
}

static void ask_slurm(struct mpi_env *self)
{
    const int64_t nodes = number_in("SLURM_STEP_NUM_NODES");
    int64_t size = number_in("SLURM_STEP_NUM_TASKS");
    /* A batch script or srun --pty is task 0 and sees the job's size, though it runs alone. */
    if (size < 0 && (self->rank_info.rank || variable("SLURM_STEP_ID")))
        size = number_in("SLURM_NTASKS");
    if (!self->rank_info.size && size > self->rank_info.rank && !variable("SLURM_PTY_PORT"))
        self->rank_info.size = (uint32_t)size;
    self->shares_host |= number_in("SLURM_LOCALID") > 0 || (nodes > 0 && nodes < size);
    self->spans_hosts |= nodes > 1;
}

struct mpi_env mpi_env_read(void)
{
    struct mpi_env self = {0};
    for (const struct dialect *dialect = dialects; dialect < dialects + LENGTH(dialects);
         dialect++) {
        const int64_t rank = number_in(dialect->rank);
        if (rank < 0)
            continue;
        const int64_t size = number_in(dialect->size);
        const int64_t local_size = number_in(dialect->local_size);
        self.rank_info = (struct rank_info){.has_rank = true,
                                            .rank = (uint32_t)rank,
                                            .size = size > rank ? (uint32_t)size : 0,
                                            .step = variable(dialect->step)};
        self.shares_host = local_size > 1 || number_in(dialect->local_rank) > 0;
        self.spans_hosts = local_size > 0 && (local_size < size || local_size <= rank);
        self.spans_hosts |= number_in("FLUX_JOB_NNODES") > 1;
        if (local_size < 0 && number_in("SLURM_PROCID") == rank)
            ask_slurm(&self);
        break;
    }
    static const char jobs[][24] = {"SLURM_JOB_ID", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                    "PMI_JOBID",    "PALS_APID",      "FLUX_JOB_ID"};
    for (size_t i = 0; !self.rank_info.job && i < LENGTH(jobs); i++)
        self.rank_info.job = variable(jobs[i]);
    return self;
}

/* Each rank has a socket to its host's proxy, whose arguments say where mpiexec listens. */
static const char *mpich_address(struct arena *arena)
{
    const int64_t fd = number_in("PMI_FD");
    struct ucred proxy;
    if (fd < 0 || getsockopt((int)fd, SOL_SOCKET, SO_PEERCRED, &proxy, &(socklen_t){sizeof proxy}))
        return NULL;
    const string_list words = process_arguments(arena, proxy.pid);
    for (size_t i = 0; i + 1 < words.count; i++)
        if (strcmp(words.items[i], "--control-port") == 0)
            return words.items[i + 1];
    return NULL;
}

static const char *launcher_id(struct arena *arena)
{
    const char *id = variable("I_MPI_HYDRA_UUID"); /* Intel MPI's mpiexec */
    id = id ? id : variable("MPIRUN_ID");          /* MVAPICH's mpirun_rsh */
    return id ? id : mpich_address(arena);
}

void mpi_env_identify_run(struct arena *arena, struct timespec start, struct timespec replaced_at,
                          struct rank_info *rank_info)
{
    rank_info->launcher = launcher_id(arena);
    if (rank_info->has_rank)
        rank_info->start_fraction_ns = (uint64_t)start.tv_nsec;
    if (!rank_lacks_run_id(rank_info))
        return;
    if (procfs_view() == PROCFS_OURS)
        rank_info->parent_start_ticks = process_stat(getppid()).start_ticks;
    rank_info->parent_pid = (uint32_t)getppid();
    rank_info->pid = (uint32_t)getpid();
    /* It is rounded up, so that the file never seems newer than it was. */
    const double age_ms = difftime(start.tv_sec, replaced_at.tv_sec) * 1000 +
                          (double)(start.tv_nsec - replaced_at.tv_nsec) / NS_PER_MS;
    if (replaced_at.tv_sec && age_ms >= 0)
        rank_info->replaced_age_ms = (uint64_t)age_ms + 1;
}

/* The value of the % field that location points at, or NULL on failure. */
static const char *field_value(struct arena *arena, struct source_location location,
                               struct error *error)
{
    const struct rank_info rank_info = mpi_env_read().rank_info;
    struct utsname names = {0};
    switch (location.text[location.offset + 1]) {
    case '%':
        return "%";
    case 'h':
        uname(&names);
        return arena_copy(arena, names.nodename);
    case 'p':
        return arena_printf(arena, "%d", getpid());
    case 'r':
        if (rank_info.has_rank)
            return arena_printf(arena, "%" PRIu32, rank_info.rank);
        (void)fail_at(
            error, location,
            "%%r needs a rank, and there is none in OMPI_COMM_WORLD_RANK, PMI_RANK, "
            "PMIX_RANK, MV2_COMM_WORLD_RANK, PALS_RANKID, FLUX_TASK_RANK or SLURM_PROCID");
        error_hint(error, "start ctrstat with mpirun or srun, or use %%h.%%p");
        return NULL;
    case 'j':
        if (rank_info.job)
            return rank_info.job;
        (void)fail_at(error, location,
                      "%%j needs a job, and there is none in SLURM_JOB_ID, PMIX_NAMESPACE, "
                      "PMI_JOBID, PALS_APID or FLUX_JOB_ID");
        return NULL;
    default:
        (void)fail_at(error, location, "in a file's name, %% goes before h, p, r or j");
        error_hint(error, "write %%%% for a percent sign");
        return NULL;
    }
}

const char *mpi_env_expand_name(struct arena *arena, struct source_location location,
                                struct error *error)
{
    const char *name = "";
    const char *rest = location.text;
    for (const char *sign; (sign = strchr(rest, '%')); rest = sign + 2) {
        location.offset = (size_t)(sign - location.text);
        const char *value = field_value(arena, location, error);
        if (!value)
            return NULL;
        name = arena_printf(arena, "%s%.*s%s", name, (int)(sign - rest), rest,
                            text_replace(arena, value, "/", '_'));
    }
    return rest == location.text ? rest : arena_printf(arena, "%s%s", name, rest);
}

static bool has_field(const char *name, char letter)
{
    for (; (name = strchr(name, '%')) && name[1]; name += 2)
        if (name[1] == letter)
            return true;
    return false;
}

/* Whether the name has that number in it, as when a wrapper script has put the rank there. */
static bool has_number(const char *name, unsigned long number)
{
    for (char *end = NULL; *name; name = isdigit((unsigned char)*name) ? end : name + 1)
        if (isdigit((unsigned char)*name) && strtoul(name, &end, 10) == number)
            return true;
    return false;
}

bool mpi_env_check_name(struct source_location location, struct error *error)
{
    const struct mpi_env self = mpi_env_read();
    const char *name = location.text;
    if (!rank_is_parallel(&self.rank_info) || has_field(name, 'r') ||
        has_number(name, self.rank_info.rank))
        return true;
    struct utsname names = {0};
    uname(&names);
    const bool by_host = has_field(name, 'h') || strstr(name, names.nodename);
    const bool by_process = has_field(name, 'p') || has_number(name, (unsigned long)getpid());
    if ((by_host && (by_process || !self.shares_host)) || (by_process && !self.spans_hosts))
        return true;
    return fail(error, ERROR_INVALID,
                "%s '%s': this is rank %" PRIu32 ", and other ranks would write the same file",
                location.label, name, self.rank_info.rank) ||
           with_hint(error, "put %%r in the name, as in 'run.%%h.%%r.json'; ctrreport merge joins "
                            "the reports");
}
