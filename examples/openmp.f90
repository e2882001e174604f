! One pair of marks around an OpenMP loop, which touches 8,000 new pages.
!
!     gfortran -O2 -fopenmp openmp.f90 $(pkg-config --cflags --libs ctrstat-fortran)
!     ctrstat --regions=process -e page-faults,mem:touched:w ./a.out
module pages
    use, intrinsic :: iso_c_binding, only: c_int8_t, c_long
    implicit none
    integer(c_int8_t), volatile :: memory(4096, 8000)
    integer(c_long), bind(c) :: touched = 0 ! Without bind(c), its symbol is __pages_MOD_touched.
end module

program openmp
    use ctrstat
    use pages
    implicit none
    integer :: page

    call ctr_region_begin("touch")
    !$omp parallel do
    do page = 1, size(memory, 2)
        memory(1, page) = 1
        !$omp atomic
        touched = touched + 1
    end do
    call ctr_region_end("touch")
    print '(i0, " pages")', touched
end program
