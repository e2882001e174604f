#include "counter/open.h"

#include <errno.h>

static int open_once(const union perf_attr *attr, struct open_target target)
{
    if (target.cgroup_path)
        return sys_perf_open_cgroup(attr, target.cgroup_path, target.cpu, target.leader);
    return sys_perf_open(attr, target.task, target.cpu, target.leader);
}

int counter_open(union perf_attr *attr, struct open_target target)
{
    const int fd = open_once(attr, target);
    if (fd != -EOPNOTSUPP || attr->fields.exclude_guest || attr->fields.exclude_host)
        return fd;
    union perf_attr host_only = *attr;
    host_only.fields.exclude_guest = 1;
    const int retried = open_once(&host_only, target);
    if (retried < 0)
        return fd;
    *attr = host_only;
    return retried;
}
