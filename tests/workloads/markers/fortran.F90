! PAPI's and LIKWID's marks in Fortran, with literal names and with padded ones. Round N of three
! OpenMP threads writes, touches and spins N times as much as round 1. It stops if a mark fails.
! A thread enters each region twice, or 20 times if an argument gives the turns of round 1's spin.
program fortran
  use, intrinsic :: iso_c_binding, only: c_long
  use likwid
  implicit none
  interface
    subroutine write_cell(times) bind(c)
      import
      integer(c_long), value :: times
    end subroutine
    subroutine touch(pages) bind(c)
      import
      integer(c_long), value :: pages
    end subroutine
    subroutine spin(turns) bind(c)
      import
      integer(c_long), value :: turns
    end subroutine
  end interface
  character(len=200) :: papi_name, likwid_name
  character(len=20) :: argument
  integer(c_long) :: round, first_turns = 100000
  integer :: check, calls, event_count
  double precision :: events(2), seconds

  call get_command_argument(1, argument)
  if (argument /= "") read (argument, *) first_turns

  call likwid_markerInit()
  call likwid_markerRegisterRegion("literal")
  call likwid_markerStartRegion("literal")
  call work(1_c_long)
  call likwid_markerStopRegion("literal")
  call likwid_markerResetRegion("literal")
  call likwid_markerStartRegion("literal")
  call write_cell(7_c_long)
  papi_name = "literal"
  call likwid_markerStopRegion(papi_name)

  do round = 1, 2
    write (papi_name, '(a, i1)') "papi ", round
    write (likwid_name, '(a, i1)') "likwid", round
    !$omp parallel num_threads(3) private(check, calls)
    call likwid_markerThreadInit()
    do calls = 1, merge(20, 2, command_argument_count() > 0)
      call papif_hl_region_begin(papi_name, check)
      if (check /= 0) error stop "begin"
      call work(round)
      call papif_hl_read(papi_name, check)
      if (check /= 0) error stop "read"
      call papif_hl_region_end(papi_name, check)
      if (check /= 0) error stop "end"
      call likwid_markerStartRegion(likwid_name)
      call work(round)
      call likwid_markerStopRegion(likwid_name)
    end do
    !$omp end parallel
    call likwid_markerNextGroup()
  end do

  call papif_hl_stop(check)
  if (check /= 0) error stop "stop"
  event_count = size(events)
  call likwid_markerGetRegion(likwid_name, event_count, events, seconds, calls)
  print '(i0, " calls, ", i0, " events")', calls, event_count
  call likwid_markerClose()

contains

  subroutine work(amount)
    integer(c_long), intent(in) :: amount
    call write_cell(10 * amount)
    call touch(100 * amount)
    call spin(first_turns * amount)
  end subroutine
end program
