#include "base/count.h"

const char *status_name(enum status status)
{
    static const char *const names[] = {
        [STATUS_COUNTED] = "counted",         [STATUS_SCALED] = "scaled",
        [STATUS_PARTIAL] = "partial",         [STATUS_SIMULATED] = "simulated",
        [STATUS_NOT_COUNTED] = "not-counted", [STATUS_DENIED] = "denied",
        [STATUS_UNSUPPORTED] = "unsupported",
    };
    return names[status];
}

const char *domain_text(unsigned domain)
{
    static const char *const texts[DOMAIN_ALL + 1] = {
        "",
        "user",
        "kernel",
        "user+kernel",
        "hypervisor",
        "user+hypervisor",
        "kernel+hypervisor",
        "user+kernel+hypervisor",
    };
    return texts[domain & DOMAIN_ALL];
}
