/* Telling the calling thread from every other that is alive, in one instruction. */
#pragma once

static inline const void *this_thread(void)
{
#if defined(__powerpc64__) /* GCC lacks the builtin here. */
    const void *pointer = 0;
    __asm__("mr %0, 13" : "=r"(pointer));
    return pointer;
#else
    return __builtin_thread_pointer();
#endif
}
