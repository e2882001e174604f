/*
 * Scope guards and an event set.
 *
 *     c++ -O2 scopes.cpp $(pkg-config --cflags --libs ctrstat)
 *     ctrstat --regions -e mem:updates:w ./a.out
 */
#include <ctrstat.hpp>
#include <iostream>

volatile long updates;

static void relax(int level)
{
    ctr::region r{"level " + std::to_string(level)};
    for (int i = 0; i < 100 * level; i++)
        updates = i;
}

static void solve()
{
    ctr::region r{"solve"};
    for (int level = 1; level <= 3; level++)
        relax(level);
}

int main()
try {
    ctr::event_set events{"page-faults"};
    events.start();
    solve();
    for (const ctr_value &value : events.stop())
        std::cout << value.count << ' ' << value.name << '\n';
} catch (const ctr::error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
