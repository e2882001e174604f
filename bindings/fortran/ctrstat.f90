! libctrstat for Fortran 2008: regions and event sets. See ctrstat-fortran(3).
!
!     use ctrstat
!     call ctr_region_begin("solve")
!     call solve()
!     call ctr_region_end("solve")
!
! A .mod file suits only the compiler that made it. With another compiler, build this file with
! your program and link with -lctrstat.
!
! Every procedure is recursive, so that no compiler option makes threads share its variables.
module ctrstat
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: ctr_region_begin, ctr_region_end, ctr_region_handle, ctr_region_reset
    public :: ctr_create, ctr_destroy, ctr_add, ctr_start, ctr_read, ctr_stop, ctr_reset
    public :: ctr_name, ctr_unit, ctr_reason, ctr_error

    integer, parameter, public :: CTR_SCOPE_THREAD = 0, CTR_SCOPE_PROCESS = 1, CTR_SCOPE_TASK = 2
    integer, parameter, public :: CTR_SCOPE_CPU = 3, CTR_SCOPE_ALL_CPUS = 4, CTR_SCOPE_BOX = 5
    integer, parameter, public :: CTR_USER = 1, CTR_KERNEL = 2, CTR_HYPERVISOR = 4
    integer, parameter, public :: CTR_MULTIPLEX_NONE = 0, CTR_MULTIPLEX_KERNEL = 1
    integer, parameter, public :: CTR_MULTIPLEX_USER = 2
    integer, parameter, public :: CTR_INHERIT = 1, CTR_SYSCALL_READS = 2
    integer, parameter, public :: CTR_COUNTED = 0, CTR_SCALED = 1, CTR_PARTIAL = 2
    integer, parameter, public :: CTR_NOT_COUNTED = 3

    ! A region's name, looked up once.
    type, public :: ctr_region
        private
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int) :: failure = 0
    end type

    type, public :: ctr_set
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    ! The layout is that of struct ctr_value. An element that no read has filled has no result.
    type, public, bind(c) :: ctr_value
        integer(c_int64_t) :: count = -1
        real(c_double) :: value = transfer(-1_c_int64_t, 0.0_c_double) ! NaN
        type(c_ptr), private :: name = c_null_ptr, unit = c_null_ptr, reason = c_null_ptr
        real(c_float) :: share = 0
        integer(c_int16_t) :: status = int(CTR_NOT_COUNTED, c_int16_t), domain = 0
    end type

    type, bind(c) :: ctr_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: scope = 0, id = 0
        type(c_ptr) :: box = c_null_ptr
        integer(c_int) :: domain = 0, flags = 0, multiplex = 0, slice_ms = 0
    end type

    ! A copy of ctr_regions_idle, which Fortran can define but cannot refer to. It only ever becomes
    ! true, and a thread that reads it late merely calls the library once more.
    logical :: is_idle = .false.

    interface ctr_region_begin
        module procedure begin_by_name, begin_by_handle
    end interface

    interface ctr_region_end
        module procedure end_by_name, end_by_handle
    end interface

    interface
        integer(c_int) function c_region_handle(handle, name, length) &
            bind(c, name="ctr_region_handle")
            import
            type(c_ptr), intent(out) :: handle
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end function

        integer(c_int) function c_region_begin(handle) bind(c, name="ctr_region_begin")
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_region_end(handle) bind(c, name="ctr_region_end")
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_region_reset(handle) bind(c, name="ctr_region_reset")
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_create(set, options) bind(c, name="ctr_create")
            import
            type(c_ptr), intent(inout) :: set
            type(ctr_options), intent(in) :: options
        end function

        subroutine c_destroy(set) bind(c, name="ctr_destroy")
            import
            type(c_ptr), value :: set
        end subroutine

        integer(c_int) function c_add(set, events) bind(c, name="ctr_add")
            import
            type(c_ptr), value :: set
            character(kind=c_char), intent(in) :: events(*)
        end function

        integer(c_int) function c_start(set) bind(c, name="ctr_start")
            import
            type(c_ptr), value :: set
        end function

        integer(c_int) function c_reset(set) bind(c, name="ctr_reset")
            import
            type(c_ptr), value :: set
        end function

        integer(c_int) function c_read(set, values, capacity) bind(c, name="ctr_read")
            import
            type(c_ptr), value :: set
            type(ctr_value), intent(inout) :: values(*)
            integer(c_size_t), value :: capacity
        end function

        integer(c_int) function c_stop(set, values, capacity) bind(c, name="ctr_stop")
            import
            type(c_ptr), value :: set
            type(ctr_value), intent(inout) :: values(*)
            integer(c_size_t), value :: capacity
        end function

        pure type(c_ptr) function c_error() bind(c, name="ctr_error")
            import
        end function

        pure integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! Regions

    recursive function ctr_region_handle(name) result(region)
        character(*), intent(in) :: name
        type(ctr_region) :: region
        character(kind=c_char), pointer :: first_letter
        integer(c_size_t) :: length
        length = len_trim(name, c_size_t)
        ! Callers who know that C is behind this often end the name with a NUL.
        if (length > 0) then
            if (name(length:length) == c_null_char) length = length - 1
        end if
        region%failure = c_region_handle(region%handle, name, length)
        ! Only without ctrstat does a call succeed with the empty string for its handle.
        call c_f_pointer(region%handle, first_letter)
        if (region%failure == 0 .and. first_letter == c_null_char) is_idle = .true.
    end function

    recursive subroutine begin_by_handle(region, status)
        type(ctr_region), intent(in) :: region
        integer, intent(out), optional :: status
        integer(c_int) :: outcome
        outcome = region%failure
        if (.not. is_idle .and. outcome == 0) outcome = c_region_begin(region%handle)
        if (present(status)) status = outcome
    end subroutine

    recursive subroutine end_by_handle(region, status)
        type(ctr_region), intent(in) :: region
        integer, intent(out), optional :: status
        integer(c_int) :: outcome
        outcome = region%failure
        if (.not. is_idle .and. outcome == 0) outcome = c_region_end(region%handle)
        if (present(status)) status = outcome
    end subroutine

    recursive subroutine begin_by_name(name, status)
        character(*), intent(in) :: name
        integer, intent(out), optional :: status
        if (present(status)) status = 0
        if (.not. is_idle) call begin_by_handle(ctr_region_handle(name), status)
    end subroutine

    recursive subroutine end_by_name(name, status)
        character(*), intent(in) :: name
        integer, intent(out), optional :: status
        if (present(status)) status = 0
        if (.not. is_idle) call end_by_handle(ctr_region_handle(name), status)
    end subroutine

    recursive subroutine ctr_region_reset(name, status)
        character(*), intent(in) :: name
        integer, intent(out), optional :: status
        type(ctr_region) :: region
        integer(c_int) :: outcome
        region = ctr_region_handle(name)
        outcome = region%failure
        if (.not. is_idle .and. outcome == 0) outcome = c_region_reset(region%handle)
        if (present(status)) status = outcome
    end subroutine

    ! Event sets. Their status is required, as no report would tell of a failure.

    recursive subroutine ctr_create(set, status, scope, id, box, domain, flags, multiplex, slice_ms)
        type(ctr_set), intent(out) :: set
        integer, intent(out) :: status
        integer, intent(in), optional :: scope, id, domain, flags, multiplex, slice_ms
        character(*), intent(in), optional :: box
        character(kind=c_char), allocatable, target :: c_box(:)
        type(ctr_options) :: options
        options%size = c_sizeof(options)
        if (present(scope)) options%scope = int(scope, c_int)
        if (present(id)) options%id = int(id, c_int)
        if (present(domain)) options%domain = int(domain, c_int)
        if (present(flags)) options%flags = int(flags, c_int)
        if (present(multiplex)) options%multiplex = int(multiplex, c_int)
        if (present(slice_ms)) options%slice_ms = int(slice_ms, c_int)
        if (present(box)) then
            allocate (c_box(len_trim(box) + 1))
            c_box(:) = transfer(trim(box)//c_null_char, c_null_char, size(c_box))
            options%box = c_loc(c_box)
        end if
        status = c_create(set%handle, options)
    end subroutine

    recursive subroutine ctr_destroy(set)
        type(ctr_set), intent(inout) :: set
        call c_destroy(set%handle)
        set%handle = c_null_ptr
    end subroutine

    recursive subroutine ctr_add(set, events, status, length)
        type(ctr_set), intent(in) :: set
        character(*), intent(in) :: events
        integer, intent(out) :: status
        integer, intent(out), optional :: length
        integer(c_int) :: outcome
        outcome = c_add(set%handle, trim(events)//c_null_char)
        status = min(outcome, 0_c_int)
        if (present(length)) length = max(outcome, 0_c_int)
    end subroutine

    recursive subroutine ctr_start(set, status)
        type(ctr_set), intent(in) :: set
        integer, intent(out) :: status
        status = c_start(set%handle)
    end subroutine

    recursive subroutine ctr_reset(set, status)
        type(ctr_set), intent(in) :: set
        integer, intent(out) :: status
        status = c_reset(set%handle)
    end subroutine

    recursive subroutine ctr_read(set, values, status)
        type(ctr_set), intent(in) :: set
        type(ctr_value), intent(inout), contiguous :: values(:)
        integer, intent(out) :: status
        status = min(c_read(set%handle, values, size(values, kind=c_size_t)), 0_c_int)
    end subroutine

    recursive subroutine ctr_stop(set, values, status)
        type(ctr_set), intent(in) :: set
        type(ctr_value), intent(inout), contiguous :: values(:)
        integer, intent(out) :: status
        status = min(c_stop(set%handle, values, size(values, kind=c_size_t)), 0_c_int)
    end subroutine

    ! Strings. No result has a deferred length, which gfortran keeps in a variable of all threads.

    recursive pure integer function length_of(string)
        type(c_ptr), intent(in) :: string
        length_of = 0
        if (c_associated(string)) length_of = int(c_strlen(string))
    end function

    recursive subroutine copy_string(string, text)
        type(c_ptr), intent(in) :: string
        character(*), intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        if (len(text) == 0) return
        call c_f_pointer(string, letters, [len(text)])
        text = transfer(letters, text)
    end subroutine

    recursive function ctr_name(value) result(text)
        type(ctr_value), intent(in) :: value
        character(length_of(value%name)) :: text
        call copy_string(value%name, text)
    end function

    recursive function ctr_unit(value) result(text)
        type(ctr_value), intent(in) :: value
        character(length_of(value%unit)) :: text
        call copy_string(value%unit, text)
    end function

    recursive function ctr_reason(value) result(text)
        type(ctr_value), intent(in) :: value
        character(length_of(value%reason)) :: text
        call copy_string(value%reason, text)
    end function

    recursive function ctr_error() result(text)
        character(length_of(c_error())) :: text
        call copy_string(c_error(), text)
    end function
end module
