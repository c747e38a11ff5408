! The whole of what a Fortran program does to scan its own arrays.
integer(c_int) function scan_in_fortran(queue, x, y, count) bind(c)
  use, intrinsic :: iso_c_binding
  use upsweep
  implicit none
  type(c_ptr), value :: queue
  integer(c_size_t), value :: count
  real(c_float), intent(in) :: x(count)
  real(c_float), intent(inout) :: y(count)
  call upsweep_inclusive_scan(upsweep_queue(queue), x, y, stat=scan_in_fortran)
end function
