#include "counter/window.h"

#include "sys/process.h"

void window_open(struct window *window, enum switching which)
{
    if (window->is_open)
        return;
    window->opening = sys_now_ns();
    counters_switch(window->counters, which, true);
    window->opened = sys_now_ns();
    window->is_open = true;
}

void window_close(struct window *window, enum switching which)
{
    if (!window->is_open)
        return;
    window->least_ns = window_least_ns(window, sys_now_ns());
    counters_switch(window->counters, which, false);
    window->most_ns = window_most_ns(window, sys_now_ns());
    window->is_open = false;
}

uint64_t window_most_ns(const struct window *window, uint64_t now)
{
    return window->most_ns + (window->is_open ? now - window->opening : 0);
}

uint64_t window_least_ns(const struct window *window, uint64_t now)
{
    return window->least_ns + (window->is_open ? now - window->opened : 0);
}
