#include "run/mpi_env.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"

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

/* -1 where there is none. */
static int64_t number_in(const char *name)
{
    const char *text = variable(name);
    char *end = NULL;
    const long long number = text ? strtoll(text, &end, 10) : -1;
    return text && end != text && !*skip_space(end) && number >= 0 && number < INT32_MAX ? number
                                                                                         : -1;
}

static void ask_slurm(struct launcher *self)
{
    const int64_t nodes = number_in("SLURM_STEP_NUM_NODES");
    int64_t size = number_in("SLURM_STEP_NUM_TASKS");
    /* A batch script or srun --pty is task 0 and sees the job's size, though it runs alone. */
    if (size < 0 && (self->launch.rank || variable("SLURM_STEP_ID")))
        size = number_in("SLURM_NTASKS");
    if (!self->launch.size && size > self->launch.rank && !variable("SLURM_PTY_PORT"))
        self->launch.size = (uint32_t)size;
    self->shares_host |= number_in("SLURM_LOCALID") > 0 || (nodes > 0 && nodes < size);
    self->spans_hosts |= nodes > 1;
}

struct launcher launcher_find(void)
{
    struct launcher self = {0};
    for (const struct dialect *dialect = dialects; dialect < dialects + LENGTH(dialects);
         dialect++) {
        const int64_t rank = number_in(dialect->rank);
        if (rank < 0)
            continue;
        const int64_t size = number_in(dialect->size);
        const int64_t local_size = number_in(dialect->local_size);
        self.launch = (struct launch){.has_rank = true,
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
    for (size_t i = 0; !self.launch.job && i < LENGTH(jobs); i++)
        self.launch.job = variable(jobs[i]);
    return self;
}

/* For the % that place points at. */
static const char *field_value(struct arena *arena, struct place place, struct error *error)
{
    const struct launch launch = launcher_find().launch;
    struct utsname names = {0};
    switch (place.text[place.offset + 1]) {
    case '%':
        return "%";
    case 'h':
        uname(&names);
        return arena_copy(arena, names.nodename);
    case 'p':
        return arena_printf(arena, "%d", getpid());
    case 'r':
        if (launch.has_rank)
            return arena_printf(arena, "%" PRIu32, launch.rank);
        (void)fail_at(
            error, place,
            "%%r needs a rank, and there is none in OMPI_COMM_WORLD_RANK, PMI_RANK, "
            "PMIX_RANK, MV2_COMM_WORLD_RANK, PALS_RANKID, FLUX_TASK_RANK or SLURM_PROCID");
        error_hint(error, "start ctrstat with mpirun or srun, or use %%h.%%p");
        return NULL;
    case 'j':
        if (launch.job)
            return launch.job;
        (void)fail_at(error, place,
                      "%%j needs a job, and there is none in SLURM_JOB_ID, PMIX_NAMESPACE, "
                      "PMI_JOBID, PALS_APID or FLUX_JOB_ID");
        return NULL;
    default:
        (void)fail_at(error, place, "in a file's name, %% goes before h, p, r or j");
        error_hint(error, "write %%%% for a percent sign");
        return NULL;
    }
}

const char *launcher_fill_name(struct arena *arena, struct place place, struct error *error)
{
    const char *name = "";
    const char *rest = place.text;
    for (const char *sign; (sign = strchr(rest, '%')); rest = sign + 2) {
        place.offset = (size_t)(sign - place.text);
        const char *value = field_value(arena, place, error);
        if (!value)
            return NULL;
        name = arena_printf(arena, "%s%.*s%s", name, (int)(sign - rest), rest,
                            text_replace(arena, value, "/", '_'));
    }
    return rest == place.text ? rest : arena_printf(arena, "%s%s", name, rest);
}

static bool has_field(const char *name, char letter)
{
    for (; (name = strchr(name, '%')) && name[1]; name += 2)
        if (name[1] == letter)
            return true;
    return false;
}

/* As when a wrapper script put it there. */
static bool has_number(const char *name, unsigned long number)
{
    for (char *end = NULL; *name; name = isdigit((unsigned char)*name) ? end : name + 1)
        if (isdigit((unsigned char)*name) && strtoul(name, &end, 10) == number)
            return true;
    return false;
}

bool launcher_check_name(struct place place, struct error *error)
{
    const struct launcher self = launcher_find();
    const char *name = place.text;
    if (!launch_is_parallel(&self.launch) || has_field(name, 'r') ||
        has_number(name, self.launch.rank))
        return true;
    struct utsname names = {0};
    uname(&names);
    const bool by_host = has_field(name, 'h') || strstr(name, names.nodename);
    const bool by_process = has_field(name, 'p') || has_number(name, (unsigned long)getpid());
    if ((by_host && (by_process || !self.shares_host)) || (by_process && !self.spans_hosts))
        return true;
    return fail(error, ERROR_INVALID,
                "%s '%s': this is rank %" PRIu32 ", and other ranks would write the same file",
                place.label, name, self.launch.rank) ||
           with_hint(error, "put %%r in the name, as in 'run.%%h.%%r.json'; ctrreport merge joins "
                            "the reports");
}
