#include "lib/options.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "lib/ebb.h"
#include "lib/last_error.h"

static int check(const struct ctr_options *options)
{
    const enum ctr_scope scope = options->scope;
    const int lowest_id = scope == CTR_SCOPE_BOX ? -1 : scope == CTR_SCOPE_TASK;
    if ((unsigned)scope > CTR_SCOPE_BOX || (unsigned)options->multiplex > CTR_MULTIPLEX_USER ||
        options->domain & ~(unsigned)(CTR_USER | CTR_KERNEL | CTR_HYPERVISOR) ||
        options->flags & ~(unsigned)(CTR_INHERIT | CTR_SYSCALL_READS | CTR_EBB))
        return failure(EINVAL, "a scope, domain, flag or way to multiplex is none that this "
                               "version of the library knows");
    if (options->id < lowest_id ||
        (options->id && (scope == CTR_SCOPE_THREAD || scope == CTR_SCOPE_ALL_CPUS)))
        return failure(EINVAL, "%d is no id for that scope", options->id);
    if ((scope == CTR_SCOPE_BOX) != (options->box != NULL))
        return failure(EINVAL, "CTR_SCOPE_BOX and the name of a box go together");
    if (options->flags & CTR_INHERIT && scope >= CTR_SCOPE_CPU)
        return failure(EINVAL, "CTR_INHERIT is for a thread, a process or a task");
    return options->flags & CTR_EBB ? ebb_check(options) : 0;
}

int options_take(struct ctr_options *options, const struct ctr_options *given)
{
    const size_t size = given ? given->size : sizeof *options;
    const size_t largest = 4096;
    *options = (struct ctr_options){0};
    if (size < sizeof given->size || size > largest)
        return failure(EINVAL, "set the options' size to sizeof(struct ctr_options)");
    for (size_t i = sizeof *options; i < size; i++)
        if (((const char *)given)[i])
            return failure(E2BIG, "an option is set that this version of the library lacks");
    if (given)
        memcpy(options, given, MIN(size, sizeof *options));
    options->slice_ms = options->slice_ms ? options->slice_ms : 10;
    return check(options);
}
