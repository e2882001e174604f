/* Uses ctrstat.hpp. Each region's name says how it was given, and its writes are known. */
#include <cerrno>
#include <cstdio>
#include <ctrstat.hpp>
#include <utility>

volatile long updates;

static void update(int times)
{
    for (int i = 0; i < times; i++)
        updates = i;
}

static void mark_regions()
{
    {
        ctr::region r{"literal"};
        update(1);
    }
    {
        ctr::region r{std::string("a temporary ") + "string on the heap"};
        update(2);
    }
    {
        char buffer[20] = "buffer";
        ctr::region r{buffer};
        buffer[0] = 'p';
        const char *pointer = buffer;
        ctr::region inner{pointer};
        buffer[0] = '\0';
        update(3);
    }
    static const ctr::region_handle handle{"handle, and more", 6};
    try {
        ctr::region r{handle};
        update(4);
        throw 0;
    } catch (int) {
        update(100);
    }
#if __cplusplus >= 201703L
    ctr::region view{std::string_view("viewed").substr(0, 4)};
    update(5);
#endif
    ctr::region refused{std::string(128, 'x')};
    std::printf("%d\n", refused.status());
}

static void count_set()
{
    ctr::event_set first;
    first.add_range(&updates, sizeof updates);
    ctr::event_set events{std::move(first)};
    try {
        events.add("page-fault");
    } catch (const ctr::error &error) {
        std::printf("%d %s\n", error.code() == std::errc::no_such_file_or_directory, error.what());
    }
    events.start();
    update(3);
    events.reset();
    update(10);
    const double so_far = events.read().at(0).value;
    update(20);
    std::printf("%g %g\n", so_far, events.stop().at(0).value);
}

int main(int argc, char **)
try {
    if (argc > 1)
        count_set();
    else
        mark_regions();
} catch (const std::exception &error) {
    std::puts(error.what());
    return 1;
}
