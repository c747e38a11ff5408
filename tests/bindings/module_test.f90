! Tests the Fortran module on the device that UPSWEEP_BACKEND names. With an argument, it makes an error with no `stat`.
program module_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use checks
  use upsweep
  implicit none
  type(upsweep_queue) :: q
  real :: pair(2) = 0

  call upsweep_queue_create(q)
  if (command_argument_count() > 0) then
    call upsweep_map(q, "1 + nothing", pair)
    print *, "the program went on"
    stop
  end if
  call test_devices()
  call test_arrays()
  call test_gaps()
  call test_types()
  call test_true_values()
  call test_buffers()
  call test_wrapping()
  call test_errors()
  call test_no_copy()
  call upsweep_queue_destroy(q)
  print "(a)", "all passed"

contains

  subroutine test_devices()
    type(upsweep_device) :: named, numbered
    character(20) :: padded
    integer :: count, stat
    padded = " CPU"
    call upsweep_device_by_name(padded, named, stat)
    call expect(stat == UPSWEEP_OK .and. named%id == "cpu:0" .and. len(named%id) == 5, "a padded name")
    call expect(named%backend == UPSWEEP_CPU .and. named%exact .and. .not. named%is_gpu .and. named%memory > 0, "facts")
    call upsweep_device_count(count)
    call upsweep_device_by_number(count - 1, numbered)
    call expect(c_associated(numbered%handle, named%handle), "the CPU is the last device")
    call upsweep_device_by_number(count, numbered, stat)
    call expect_error(stat, UPSWEEP_NO_DEVICE, "no device number")
    call expect(index(upsweep_version(), ".") > 1, "the version")
  end subroutine

  subroutine test_arrays()
    integer :: x(6), y(6), longer(7), matrix(3, 2), scanned(3, 2), cube(1, 2, 3), totals(2), total
    integer, allocatable :: none(:)
    x = [1, 2, 3, 4, 5, 6]
    call upsweep_inclusive_scan(q, x, y)
    call expect(all(y == [1, 3, 6, 10, 15, 21]), "an inclusive scan")
    call upsweep_exclusive_scan(q, x, longer, "Times  ", init=2)
    call expect(all(longer == [2, 2, 4, 12, 48, 240, 1440]), "an exclusive scan with its total")
    call upsweep_map(q, "a * X + y - z", y, x, y, x(6:1:-1), [upsweep_argument("A", 10)])
    call expect(all(y == [5, 18, 32, 47, 63, 80]), "a map over one of its inputs")
    y = 0
    call upsweep_inclusive_scan(q, x(1::2), y(2::2))
    call expect(all(y == [0, 1, 0, 4, 0, 9]), "strided sections")
    call upsweep_reduce(q, x, total, "min(left + right, cap)", arguments=[upsweep_argument("cap", 17)])
    call expect(total == 17, "an operator with an argument")

    matrix = reshape(x, shape(matrix))
    call upsweep_inclusive_scan(q, matrix, scanned, row_length=size(matrix, 1))
    call expect(all(scanned == reshape([1, 3, 6, 4, 9, 15], shape(matrix))), "a scan along the first dimension")
    call upsweep_reduce(q, matrix, totals, row_length=size(matrix, 1))
    call expect(all(totals == sum(matrix, dim=1)), "a reduce along the first dimension")
    call upsweep_map(q, "flag ? i : 0", cube, arguments=[upsweep_argument("flag", .true.)])
    call expect(cube(1, 2, 1) == 1 .and. cube(1, 1, 3) == 4, "array element order")

    allocate (none(0))
    call upsweep_reduce(q, none, total, init=7)
    call expect(total == 7, "an empty array")
  end subroutine

  subroutine test_gaps()
    type(upsweep_buffer) :: buffer
    integer :: cube(4, 3, 2), copy(4, 3, 2), kept(8), count, i
    cube = reshape([(i, i=1, 24)], shape(cube))
    copy = 0
    call upsweep_upload(q, cube(4:1:-2, ::2, :), buffer)
    call upsweep_read(q, buffer, copy(:2, 2:, 2:1:-1))
    call expect(all(copy(:2, 2:, 2:1:-1) == cube(4:1:-2, ::2, :)) .and. sum(copy) == 104, "copies of sections")
    call upsweep_write(q, buffer, cube(:, 2, :))
    call upsweep_read(q, buffer, kept)
    call expect(all(kept == [cube(:, 2, :)]), "a write from a section")
    call upsweep_buffer_destroy(buffer)
    kept = 0
    call upsweep_copy_if(q, cube(2, :, 1), "x > 2", kept(::2), count)
    call expect(count == 2 .and. all(kept == [6, 0, 10, 0, 0, 0, 0, 0]), "only the results come back")
  end subroutine

  subroutine test_types()
    logical(c_bool) :: any_true
    integer(int8) :: i8
    integer(int16) :: i16
    integer(int64) :: i64
    real(real32) :: r32
    real(real64) :: r64
    call upsweep_reduce(q, logical([.false., .true.], c_bool), any_true, "logical_or")
    call upsweep_reduce(q, [-1_int8, 5_int8], i8, init=-100_int8)
    call upsweep_reduce(q, [-300_int16, 5_int16], i16, init=-1000_int16)
    call upsweep_reduce(q, [2_int64**40, 5_int64], i64, init=-2_int64**50)
    call upsweep_reduce(q, [0.5_real32, 2.0_real32], r32, init=0.25_real32)
    call upsweep_reduce(q, [0.5_real64, 2.0_real64], r64, init=2.0_real64**(-40))
    call expect(any_true .and. i8 == -96 .and. i16 == -1295 .and. i64 == 2_int64**40 + 5 - 2_int64**50, "integers")
    call expect(transfer(r32, 0_int32) == transfer(2.75_real32, 0_int32), "real32")
    call expect(transfer(r64, i64) == transfer(2.5_real64 + 2.0_real64**(-40), i64), "real64")
  end subroutine

  subroutine test_true_values()
    type(upsweep_buffer) :: buffers(3)
    integer :: steps(3), truth
    real(real64) :: total
    integer(int8), target :: bytes(3) = [0_int8, 2_int8, -1_int8]
    logical(c_bool), pointer, contiguous :: mask(:)
    call c_f_pointer(c_loc(bytes), mask, shape(bytes))
    call upsweep_allocate(q, UPSWEEP_DOUBLE, 1, buffers(1))
    call upsweep_upload(q, [1500000000, 1500000000], buffers(2))
    call upsweep_upload(q, mask, buffers(3))
    call upsweep_reduce(q, "x", buffers(1), [upsweep_argument("x", buffers(2))])
    call upsweep_read(q, buffers(1), total)
    call expect(nint(total, int64) == 3000000000_int64, "integers summed into a real")
    call upsweep_reduce(q, "mask", buffers(1), [upsweep_argument("mask", buffers(3))])
    call upsweep_read(q, buffers(1), total)
    call expect(nint(total) == 2, "any byte but 0 is true")
    call upsweep_buffer_destroy(buffers)
    call upsweep_reduce(q, [512], truth, "logical_or")
    call expect(truth == 1, "a lone item under a logical operator")
    call upsweep_map(q, "i > 0 ? x[i] - x[i - 1] : 0", steps, [1, 4, 9])
    call expect(all(steps == [0, 3, 5]), "a guarded read")
    call upsweep_map(q, "x < i ? x / (i + 1) : 0", steps, [-6, -6, 6])
    call expect(all(steps == [-6, -3, 0]), "a negative number beside the index")
  end subroutine

  subroutine test_buffers()
    type(upsweep_buffer) :: x, y, last
    integer(int64) :: sums(4), total
    call upsweep_upload(q, [100_int8, 100_int8, 100_int8, 1_int8], x)
    call upsweep_allocate(q, UPSWEEP_INT64, 4, y)
    call upsweep_buffer_slice(y, 3_int64, 1_int64, last)
    call expect(upsweep_buffer_size(y) == 4 .and. upsweep_buffer_type(x) == UPSWEEP_INT8, "size and type")
    call upsweep_inclusive_scan(q, "x", y, [upsweep_argument("x", x)], init="1000")
    call upsweep_read(q, y, sums)
    call expect(all(sums == [1100, 1200, 1300, 1301]), "a widening scan")
    call upsweep_write(q, x, [1_int8, 2_int8, 3_int8, 4_int8])
    call upsweep_exclusive_scan(q, "x", y, [upsweep_argument("x", x)], row_length=2)
    call upsweep_map(q, "y + x", y, [upsweep_argument("x", x), upsweep_argument("y", y)])
    call upsweep_read(q, y, sums)
    call expect(all(sums == [1, 3, 3, 7]), "rows, then a map")
    call upsweep_reduce(q, "x * x", last, [upsweep_argument("x", x)])
    call upsweep_read(q, last, total)
    call expect(total == 30, "a reduce into a slice")
    call upsweep_buffer_destroy(x)
    call upsweep_buffer_destroy(x)
    call upsweep_buffer_destroy(y)
    call upsweep_buffer_destroy(last)
  end subroutine

  subroutine test_wrapping()
    type(upsweep_device) :: device
    type(upsweep_queue) :: cpu, wrapped
    type(upsweep_buffer) :: buffers(2)
    type(c_ptr) :: stream, memory
    integer(c_size_t) :: offset
    integer, allocatable, target :: grid(:, :)
    integer :: items(2)
    call upsweep_device_by_name("cpu", device)
    call upsweep_queue_create(cpu, device)
    allocate (grid(2, 2), source=0)
    call upsweep_buffer_wrap(cpu, grid, buffers(1))
    call upsweep_map(cpu, "i + 1", buffers(1))
    call upsweep_finish(cpu)
    call expect(all(grid == reshape([1, 2, 3, 4], [2, 2])), "an array is used where it lies")
    call upsweep_buffer_destroy(buffers)
    call upsweep_queue_destroy(cpu)

    call upsweep_queue_device(q, device)
    call upsweep_upload(q, [0, 0], buffers(1))
    call upsweep_queue_native(q, device%backend, stream)
    call upsweep_buffer_native(buffers(1), device%backend, memory, offset)
    call upsweep_queue_wrap(device%backend, stream, wrapped)
    call upsweep_buffer_wrap(wrapped, device%backend, UPSWEEP_INT32, memory, 1, buffers(2))
    call upsweep_map(wrapped, "9", buffers(2))
    call upsweep_read(q, buffers(1), items)
    call expect(offset == 0 .and. all(items == [9, 0]), "native handles")
    call upsweep_buffer_destroy(buffers)
    call upsweep_queue_destroy(wrapped)
  end subroutine

  subroutine test_errors()
    type(upsweep_queue) :: unopened
    type(upsweep_buffer) :: buffer
    integer :: x(2), y(3), stat
    x = [1, 2]
    y = 7
    call upsweep_map(q, "x ** 2", x, x, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "column 3")
    call upsweep_inclusive_scan(q, x, y, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "the sizes differ")
    call upsweep_inclusive_scan(unopened, y, y, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "the queue is null")
    call upsweep_map(q, "b", y, arguments=[upsweep_argument("b", buffer)], stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "a null buffer")
    call upsweep_map(q, "1", y, arguments=[upsweep_argument(repeat("n", 100), 1)], stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "longer than 63")
    call expect(all(y == 7), "a refused call writes nothing")
    call upsweep_allocate(q, UPSWEEP_FLOAT, -1, buffer, stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "negative count")
    call upsweep_map(q, "x[i]", y, x, stat=stat)
    call expect_error(stat, UPSWEEP_OUT_OF_RANGE, "2")
    call upsweep_upload(q, x, buffer)
    call upsweep_read(q, buffer, pair, stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "the types differ")
    call upsweep_buffer_destroy(buffer)
  end subroutine

  ! Only if the library sees the arrays themselves can it see that they overlap.
  subroutine test_no_copy()
    type(upsweep_device) :: device
    type(upsweep_queue) :: cpu
    integer, target :: items(5)
    integer :: stat
    items = 1
    call upsweep_device_by_name("cpu", device)
    call upsweep_queue_create(cpu, device)
    call scan_assumed_shape(cpu, items(1:4), items(2:5), stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "overlaps")
    call upsweep_queue_destroy(cpu)
  end subroutine

  subroutine scan_assumed_shape(queue, x, y, stat)
    type(upsweep_queue), intent(in) :: queue
    integer, target :: x(:), y(:)
    integer, intent(out) :: stat
    call upsweep_inclusive_scan(queue, x, y, stat=stat)
  end subroutine

end program
