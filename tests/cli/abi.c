/* What programs built against libctrstat.so.0 rely on. This file compiles only while it holds. */
#include <ctrstat.h>

#define SAME_TYPE(value, type) __builtin_types_compatible_p(__typeof__(value), type)
#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)
#define FIELD(tag, name, offset, type)                           \
    _Static_assert(offsetof(struct tag, name) == (offset) &&     \
                       SAME_TYPE(((struct tag *)0)->name, type), \
                   #tag "." #name)
#define FUNCTION(name, type) _Static_assert(SAME_TYPE(name, type), #name)

SIZE(enum ctr_scope, 4);
VALUE(CTR_SCOPE_THREAD, 0);
VALUE(CTR_SCOPE_PROCESS, 1);
VALUE(CTR_SCOPE_TASK, 2);
VALUE(CTR_SCOPE_CPU, 3);
VALUE(CTR_SCOPE_ALL_CPUS, 4);
VALUE(CTR_SCOPE_BOX, 5);

VALUE(CTR_USER, 1);
VALUE(CTR_KERNEL, 2);
VALUE(CTR_HYPERVISOR, 4);

SIZE(enum ctr_multiplex, 4);
VALUE(CTR_MULTIPLEX_NONE, 0);
VALUE(CTR_MULTIPLEX_KERNEL, 1);
VALUE(CTR_MULTIPLEX_USER, 2);

VALUE(CTR_INHERIT, 1);
VALUE(CTR_SYSCALL_READS, 2);
VALUE(CTR_EBB, 4);

VALUE(CTR_COUNTED, 0);
VALUE(CTR_SCALED, 1);
VALUE(CTR_PARTIAL, 2);
VALUE(CTR_NOT_COUNTED, 3);

SIZE(enum ctr_path, 4);
VALUE(CTR_PATH_SYSCALL, 0);
VALUE(CTR_PATH_USER, 1);

SIZE(enum ctr_trigger, 4);
VALUE(CTR_INTERRUPT, 0);
VALUE(CTR_PROFILING_TIMER, 1);
VALUE(CTR_VIRTUAL_TIMER, 2);
VALUE(CTR_REAL_TIMER, 3);

/* It may grow at its end. */
SIZE(struct ctr_options, 40);
FIELD(ctr_options, size, 0, size_t);
FIELD(ctr_options, scope, 8, enum ctr_scope);
FIELD(ctr_options, id, 12, int);
FIELD(ctr_options, box, 16, const char *);
FIELD(ctr_options, domain, 24, unsigned);
FIELD(ctr_options, flags, 28, unsigned);
FIELD(ctr_options, multiplex, 32, enum ctr_multiplex);
FIELD(ctr_options, slice_ms, 36, unsigned);

/* Callers make arrays of it, so it can never grow. */
SIZE(struct ctr_value, 48);
FIELD(ctr_value, count, 0, int64_t);
FIELD(ctr_value, value, 8, double);
FIELD(ctr_value, name, 16, const char *);
FIELD(ctr_value, unit, 24, const char *);
FIELD(ctr_value, reason, 32, const char *);
FIELD(ctr_value, share, 40, float);
FIELD(ctr_value, status, 44, uint16_t);
FIELD(ctr_value, domain, 46, uint16_t);

/* It may grow at its end. */
SIZE(struct ctr_overflow, 48);
FIELD(ctr_overflow, set, 0, ctr_set *);
FIELD(ctr_overflow, index, 8, size_t);
FIELD(ctr_overflow, count, 16, int64_t);
FIELD(ctr_overflow, address, 24, const void *);
FIELD(ctr_overflow, context, 32, void *);
FIELD(ctr_overflow, data, 40, void *);

FUNCTION(ctr_add, int(ctr_set *, const char *));
FUNCTION(ctr_add_range, int(ctr_set *, const volatile void *, size_t, const char *));
FUNCTION(ctr_create, int(ctr_set **, const struct ctr_options *));
FUNCTION(ctr_destroy, void(ctr_set *));
FUNCTION(ctr_ebb_branches, int(const ctr_set *, uint64_t *, uint64_t *));
FUNCTION(ctr_error, const char *(void));
FUNCTION(ctr_on_overflow, int(ctr_set *, size_t, uint64_t, enum ctr_trigger,
                              void (*)(const struct ctr_overflow *), void *));
FUNCTION(ctr_query, int(const char *, const struct ctr_options *));
FUNCTION(ctr_read, int(ctr_set *, struct ctr_value *, size_t));
FUNCTION(ctr_read_path, enum ctr_path(const ctr_set *));
FUNCTION(ctr_region_begin, int(const char *));
FUNCTION(ctr_region_end, int(const char *));
FUNCTION(ctr_region_end_unnested, int(const char *));
FUNCTION(ctr_region_handle, int(const char **, const char *, size_t));
FUNCTION(ctr_region_reset, int(const char *));
FUNCTION(ctr_region_calls, int(const char *, uint64_t *, uint64_t *));
FUNCTION(ctr_reset, int(ctr_set *));
FUNCTION(ctr_start, int(ctr_set *));
FUNCTION(ctr_stop, int(ctr_set *, struct ctr_value *, size_t));
