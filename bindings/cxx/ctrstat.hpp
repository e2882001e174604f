/*
 * libctrstat for C++11 and later: scope guards for regions, and an event set that owns its
 * counters. See ctrstat-c++(3).
 *
 *     void solve()
 *     {
 *         ctr::region r{"solve"};
 *         ...
 *     }
 */
#ifndef CTRSTAT_HPP
#define CTRSTAT_HPP

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <system_error>
#include <type_traits>
#include <vector>
#if __cplusplus >= 201703L
#include <string_view>
#endif

#include "ctrstat.h"

/* From version 10, GCC and Clang take [[nodiscard]] on a constructor under every standard. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
#pragma clang diagnostic ignored "-Wc++2a-extensions"
#endif
#if __GNUC__ >= 10 || (defined(__clang__) && __clang_major__ >= 10) || __cplusplus >= 202002L
#define CTR_NODISCARD [[nodiscard]]
#else
#define CTR_NODISCARD
#endif

namespace ctr
{

/* A region's name, looked up once. It is valid in every thread until the program ends. */
class region_handle
{
  public:
    region_handle(const char *name, std::size_t length) noexcept
    {
        if (!is_idle())
            status_ = ctr_region_handle(&handle_, name, length);
    }
    explicit region_handle(const char *name) noexcept
        : region_handle(name, name && !is_idle() ? std::strlen(name) : 0)
    {
    }
    explicit region_handle(const std::string &name) noexcept
        : region_handle(name.data(), name.size())
    {
    }
#if __cplusplus >= 201703L
    explicit region_handle(std::string_view name) noexcept : region_handle(name.data(), name.size())
    {
    }
#endif

  private:
    friend class region;

    static bool is_idle() noexcept
    {
        return __atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED) != 0;
    }

    const char *handle_ = nullptr;
    int status_ = 0;
};

/* Marks the rest of its scope as a region. It must be destroyed by the thread that made it. */
class region
{
  public:
    template <std::size_t N>
    CTR_NODISCARD explicit region(const char (&literal)[N]) noexcept
        : name_(literal), status_(ctr_region_begin(name_))
    {
    }
    CTR_NODISCARD explicit region(const region_handle &handle) noexcept
        : name_(handle.handle_),
          status_(handle.status_ < 0 ? handle.status_ : ctr_region_begin(name_))
    {
    }
    /* Any other name may change or be freed before the scope ends, so it becomes a handle. */
    template <std::size_t N>
    CTR_NODISCARD explicit region(char (&buffer)[N]) noexcept : region(region_handle(buffer))
    {
    }
    template <class Name, class = typename std::enable_if<
                              std::is_constructible<region_handle, const Name &>::value>::type>
    CTR_NODISCARD explicit region(const Name &name) noexcept : region(region_handle(name))
    {
    }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    ~region()
    {
        if (status_ == 0)
            static_cast<void>(ctr_region_end(name_));
    }

    /* 0, or the negative errno with which the library refused to begin the region. */
    int status() const noexcept
    {
        return status_;
    }

  private:
    const char *name_;
    int status_;
};

#ifdef __cpp_exceptions

/* A failure of an event set. code() is the errno of ctr_create(3), and what() is ctr_error(). */
class error : public std::system_error
{
  public:
    explicit error(int number)
        : std::system_error(number, std::generic_category()), message_(ctr_error())
    {
    }
    const char *what() const noexcept override
    {
        return message_.what();
    }

  private:
    std::runtime_error message_; /* Unlike a string, it is copied without throwing. */
};

/* An event set, which can be moved but not copied. Its functions throw ctr::error. */
class event_set
{
  public:
    /* The options' size need not be set. */
    explicit event_set(ctr_options options = ctr_options())
    {
        options.size = sizeof options;
        ctr_set *set = nullptr;
        check(ctr_create(&set, &options));
        set_.reset(set);
    }
    explicit event_set(const std::string &events, const ctr_options &options = ctr_options())
        : event_set(options)
    {
        add(events);
    }

    void add(const std::string &events)
    {
        values_.resize(check(ctr_add(get(), events.c_str())));
    }
    void add_range(const volatile void *start, std::size_t length, const char *access = "w")
    {
        values_.resize(check(ctr_add_range(get(), start, length, access)));
    }

    void start()
    {
        check(ctr_start(get()));
    }
    void reset()
    {
        check(ctr_reset(get()));
    }
    /* The next read() or stop() overwrites the result, so that neither allocates. */
    const std::vector<ctr_value> &read()
    {
        check(ctr_read(get(), values_.data(), values_.size()));
        return values_;
    }
    const std::vector<ctr_value> &stop()
    {
        check(ctr_stop(get(), values_.data(), values_.size()));
        return values_;
    }

    /* The set for the rest of the C API, such as ctr_on_overflow(). */
    ctr_set *get() const noexcept
    {
        return set_.get();
    }

  private:
    struct destroy {
        void operator()(ctr_set *set) const noexcept
        {
            ctr_destroy(set);
        }
    };

    static std::size_t check(int result)
    {
        if (result < 0)
            throw error(-result);
        return static_cast<std::size_t>(result);
    }

    std::unique_ptr<ctr_set, destroy> set_;
    std::vector<ctr_value> values_;
};

#endif

} // namespace ctr

#undef CTR_NODISCARD
#ifdef __clang__
#pragma clang diagnostic pop
#endif
#endif
