! Uses the Fortran module. The argument is "regions" or "set". A wrong result stops the program.
module watched
    use, intrinsic :: iso_c_binding
    implicit none
    integer(c_long), bind(c), target :: updates = 0
contains
    subroutine update(times)
        integer, intent(in) :: times
        integer :: i
        do i = 1, times
            !$omp atomic
            updates = updates + 1
        end do
    end subroutine
end module

program bindings
    use ctrstat
    use watched
    implicit none
    character(8) :: what

    call get_command_argument(1, what)
    if (what == "regions") call mark_regions()
    if (what == "set") call count_set()
contains
    subroutine mark_regions()
        character(200) :: padded
        type(ctr_region) :: hot
        integer :: i, statuses(4)

        padded = "two words"
        call ctr_region_begin(padded)
        call update(5)
        call ctr_region_end("two words"//c_null_char)
        call ctr_region_reset(padded, statuses(1))
        call ctr_region_begin("two words, and more"(1:9))
        call update(7)
        call ctr_region_end(padded)

        hot = ctr_region_handle("hot ")
        !$omp parallel do num_threads(4) private(padded)
        do i = 1, 400
            write (padded, '("part ", i0)') mod(i, 2)
            call ctr_region_begin(padded)
            call ctr_region_begin(hot)
            call update(1 + mod(i, 2))
            call ctr_region_end("hot")
            call ctr_region_end(padded)
        end do

        ! The first round takes the faults of each name's first use.
        padded = "empty"
        do i = 0, 20000
            if (i == 1) call ctr_region_begin("many")
            call ctr_region_begin(padded)
            call ctr_region_end(padded)
        end do
        call ctr_region_end("many")

        call ctr_region_begin("   ", statuses(2))
        call ctr_region_begin(repeat("x", 128), statuses(3))
        call ctr_region_end(hot, statuses(4))
        print '(4(i0, 1x), "[", a, "]")', statuses, ctr_error()
    end subroutine

    subroutine count_set()
        type(ctr_set) :: set
        type(ctr_value) :: values(3)
        character(80) :: events
        integer :: status, length

        call ctr_start(set, status)
        if (status >= 0) error stop "started a set that was never made"
        call ctr_create(set, status, domain=CTR_USER)
        call ctr_add(set, "page-fault", status)
        print '(i0, 1x, a)', status, ctr_error()
        write (events, '("mem:0x", z0, "/8:w,task-clock")') transfer(c_loc(updates), 0_c_intptr_t)
        call ctr_add(set, events, status, length)
        if (status /= 0 .or. length /= 2) error stop "could not add"

        call ctr_start(set, status)
        call update(3)
        call ctr_reset(set, status)
        call update(10)
        call ctr_read(set, values, status)
        if (values(1)%count /= 10 .or. values(1)%domain /= CTR_USER) error stop "wrong read"
        call update(20)
        call ctr_stop(set, values, status)
        if (any(values%status /= [CTR_COUNTED, CTR_COUNTED, CTR_NOT_COUNTED])) error stop "status"
        print '(i0, 1x, f4.1, 1x, f3.1, 3(" [", a, "]"))', values(1)%count, values(1)%value, &
            values(1)%share, ctr_reason(values(1)), ctr_name(values(2)), ctr_unit(values(2))
        call ctr_destroy(set)

        call ctr_create(set, status, scope=CTR_SCOPE_BOX, id=-1, box="no_such_box  ")
        if (status == 0) call ctr_add(set, "page-faults", status)
        print '(a)', ctr_error()
        call ctr_destroy(set)
    end subroutine
end program
