! A map, a reduce, two scans and a sort on ordinary arrays. examples/c does the same, and prints the same bits.
program example
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use upsweep
  implicit none
  integer, parameter :: items = 1000000, row_length = 1000
  type(upsweep_queue) :: q
  real, allocatable :: samples(:), x(:), y(:)
  real :: total
  integer :: i

  call upsweep_queue_create(q)  ! on the best device, or the one that UPSWEEP_BACKEND names

  allocate (samples(items), x(items), y(items))
  do i = 1, items
    samples(i) = real(mod(i - 1, 777))
  end do

  call upsweep_map(q, "a * x + sin(x)", x, x=samples, arguments=[upsweep_argument("a", 0.01)])
  call upsweep_reduce(q, x, total)
  call show("total", [total])
  call upsweep_inclusive_scan(q, x, y)
  call show("running sum", y)
  call upsweep_exclusive_scan(q, x, y, "max", init=1.0, row_length=row_length)
  call show("peak so far in its row", y)
  call upsweep_sort(q, x)
  call show("greatest", x)

  call upsweep_queue_destroy(q)

contains

  ! Prints the last item, and a sum of the bits of them all.
  subroutine show(label, values)
    character(*), intent(in) :: label
    real, intent(in) :: values(:)
    print "(a, 1x, f0.2, a, i0)", label, values(size(values)), ", checksum ", &
      sum(int(transfer(values, [0_int32]), int64))
  end subroutine

end program
