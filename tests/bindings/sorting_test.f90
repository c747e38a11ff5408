! Tests the Fortran module's sorts, searches, bins and groups, against the intrinsics and results that are written out.
program sorting_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real64
  use checks
  use upsweep
  implicit none
  integer, parameter :: x(6) = [30, 10, 50, 10, 40, 50], matrix(3, 2) = reshape(x, [3, 2])
  type(upsweep_queue) :: q

  call upsweep_queue_create(q)
  call test_sorts()
  call test_components()
  call test_extremes()
  call test_searches()
  call test_bins()
  call test_groups()
  call test_nothing()
  call test_buffers()
  call test_errors()
  call upsweep_queue_destroy(q)
  print "(a)", "all passed"

contains

  logical function same(a, b)
    real, intent(in) :: a(:), b(:)
    same = all(transfer(a, [0]) == transfer(b, [0]))
  end function

  subroutine test_sorts()
    integer :: y(6), rows(3, 2), positions(-2:3)
    integer(int64) :: wide(3, 2)
    integer(int8) :: values(6)
    real(real64) :: keys(6)
    call upsweep_sort(q, x, y)
    call expect(all(y == [10, 10, 30, 40, 50, 50]), "a sort")
    y = x
    call upsweep_sort(q, y(::2), UPSWEEP_DESCENDING)
    call expect(all(y == [50, 10, 40, 10, 30, 50]), "a section in place")
    rows = matrix
    call upsweep_sort(q, rows, row_length=size(rows, 1))
    call expect(all([rows] == [10, 30, 50, 10, 40, 50]), "each row in place")
    call upsweep_argsort(q, x, positions)
    call expect(all(positions == [2, 4, 1, 5, 3, 6]), "argsort counts from 1, and is stable")
    call upsweep_argsort(q, matrix, wide, UPSWEEP_DESCENDING, row_length=3)
    call expect(all([wide] == [3, 1, 2, 3, 2, 1]), "argsort counts within a row")
    keys = x
    values = int([1, 2, 3, 4, 5, 6], int8)
    call upsweep_sort_by_key(q, keys, values(6:1:-1), UPSWEEP_DESCENDING)
    call expect(all(nint(keys) == [50, 50, 40, 30, 10, 10]) .and. all(values == [3, 5, 6, 2, 1, 4]), "sort_by_key")
  end subroutine

  subroutine test_components()
    type :: particle
      real(real64) :: mass
      integer :: cell, rank
    end type
    type(particle), target :: p(3)
    integer, pointer :: cells(:)
    p = [particle(3, 7, 0), particle(1, 8, 0), particle(2, 9, 0)]
    call upsweep_argsort(q, p%mass, p%rank)
    call expect(all(p%rank == [2, 3, 1]) .and. all(p%cell == [7, 8, 9]), "components")
    cells => p%cell
    call upsweep_sort_by_key(q, p%mass, cells)
    call expect(all(nint(p%mass) == [1, 2, 3]) .and. all(p%cell == [8, 9, 7]), "components in place")
    call upsweep_argmax(q, cells, p(2)%rank)
    call expect(all(p%rank == [2, 2, 1]), "a position into a component")
  end subroutine

  subroutine test_extremes()
    integer :: best(3), positions(3), position, value, two(2), corner(2, 2)
    integer(int64) :: wide, places(2, 2)
    call upsweep_top_k(q, x, best, positions)
    call expect(all(best == [50, 50, 40]) .and. all(positions == [3, 6, 5]), "the greatest")
    call upsweep_top_k(q, x, best, UPSWEEP_ASCENDING)
    call expect(all(best == [10, 10, 30]), "the least")
    call upsweep_top_k(q, x, positions=two)
    call expect(all(two == [3, 6]), "positions alone")
    call upsweep_top_k(q, matrix, corner, places, row_length=3)
    call expect(all([corner] == [50, 30, 50, 40]) .and. all([places] == [3, 1, 3, 2]), "the greatest of each row")
    call upsweep_argmin(q, x, position, value)
    call upsweep_argmax(q, x, wide)
    call expect(position == minloc(x, 1) .and. value == 10 .and. wide == maxloc(x, 1), "as minloc and maxloc")
    call upsweep_argmin(q, matrix, two, best(:2), row_length=3)
    call expect(all(two == minloc(matrix, 1)) .and. all(best(:2) == minval(matrix, 1)), "argmin of each row")
  end subroutine

  subroutine test_searches()
    real, parameter :: sorted(4) = [1, 2, 2, 4], sought(4) = [0, 2, 3, 9]
    integer :: positions(4), position
    integer(int64) :: wide(4)
    call upsweep_lower_bound(q, sorted, sought, positions)
    call upsweep_upper_bound(q, sorted, sought, wide)
    call expect(all(positions == [1, 2, 4, 5]) .and. all(wide == [1, 4, 4, 5]), "searches count from 1")
    call upsweep_upper_bound(q, sorted(4:1:-1), 4.0, position, UPSWEEP_DESCENDING)
    call expect(position == 2, "one number, among descending ones")
  end subroutine

  subroutine test_bins()
    integer :: counts(5), totals(3), running(6)
    integer(int64) :: wide(5)
    real :: sums(2)
    call upsweep_histogram(q, x / 10, counts)
    call upsweep_histogram(q, int(matrix / 10, int64), wide)
    call expect(all(counts == [2, 0, 1, 1, 2]) .and. all(wide == counts), "bins count from 1")
    call upsweep_reduce_by_index(q, x, [3, 1, 3, 1, 1, 3], totals, "max", init=20)
    call expect(all(totals == [40, 20, 50]), "a reduce by index")
    call upsweep_reduce_by_index(q, [1e30, 5.0, 1.0, -1e30], [2_int64, 1_int64, 2_int64, 2_int64], sums, "Exact_Sum")
    call expect(same(sums, [5.0, 1.0]), "exact sums into bins")
    call upsweep_reduce(q, [1e30, 1.0, -1e30], sums(1), " exact_sum", init=2.0)
    call expect(same(sums(:1), [3.0]), "an exact sum")
    call upsweep_reduce_by_offsets(q, x, [1, 3, 3, 7], totals)
    call expect(all(totals == [40, 0, 150]), "offsets count from 1")
    call upsweep_inclusive_scan_by_offsets(q, x, [1_int64, 3_int64, 7_int64], running)
    call expect(all(running == [30, 40, 50, 60, 100, 150]), "an inclusive scan by offsets")
    call upsweep_exclusive_scan_by_offsets(q, x, [1, 3, 7], running, init=1)
    call expect(all(running == [1, 31, 1, 51, 61, 101]), "an exclusive scan by offsets")
  end subroutine

  subroutine test_groups()
    integer :: y(6), count
    integer(int16) :: totals(5)
    integer(int64) :: wide
    real :: keys(6)
    keys = -1
    totals = -1
    call upsweep_group_by(q, int([1, 2, 3, 4, 5, 6], int16), real(x), keys, totals, count)
    call expect(count == 4 .and. all(nint(keys) == [10, 30, 40, 50, -1, -1]), "the keys of groups")
    call expect(all(totals == [6, 1, 5, 9, -1]), "the totals of groups")
    call upsweep_group_by(q, x, [7, 0, 7, 0, 0, 7], out=y, count=wide, op="min")
    call expect(wide == 2 .and. all(y(:2) == [10, 30]), "groups without their keys")
    call upsweep_copy_if(q, x, x > 20, y, count)
    call expect(count == 4 .and. all(y(:count) == pack(x, x > 20)), "as pack")
    call upsweep_copy_if(q, x, logical(x < 20, c_bool), y, wide)
    call expect(wide == 2 .and. all(y(:3) == [10, 10, 40]), "a mask of c_bool")
    y = x
    call upsweep_copy_if(q, y, "x >= least", y, count, [upsweep_argument("least", 40)])
    call expect(count == 3 .and. all(y == [50, 40, 50, 10, 40, 50]), "a condition, in place")
    y = [1, 1, 2, 2, 2, 1]
    call upsweep_unique(q, y, y, count)
    call expect(count == 3 .and. all(y(:3) == [1, 2, 1]), "unique in place")
  end subroutine

  subroutine test_nothing()
    integer :: none(0), out(0), empty(3, 0), two(2), count, stat
    call upsweep_sort(q, none)
    call upsweep_sort(q, empty, row_length=3)
    call upsweep_sort_by_key(q, none, out)
    call upsweep_argsort(q, none, out)
    call upsweep_top_k(q, x, none, out)
    call upsweep_argmax(q, empty, out, row_length=3)
    call upsweep_lower_bound(q, x, none, out)
    call upsweep_upper_bound(q, none, [5, 6], two)
    call expect(all(two == 1), "a search of nothing")
    call upsweep_histogram(q, none, two)
    call expect(all(two == 0), "a histogram of nothing")
    call upsweep_reduce_by_index(q, none, out, two, init=7)
    call expect(all(two == 7), "bins of nothing")
    call upsweep_reduce_by_offsets(q, none, [1, 1, 1], two)
    call expect(all(two == 0), "segments of nothing")
    count = -1
    call upsweep_copy_if(q, none, none > 0, out, count)
    call expect(count == 0, "copy_if of nothing")
    count = -1
    call upsweep_unique(q, none, out, count)
    call expect(count == 0, "unique of nothing")
    count = -1
    call upsweep_group_by(q, none, none, out, two, count)
    call expect(count == 0, "groups of nothing")
    call upsweep_argmin(q, none, count, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "the input is empty")
  end subroutine

  subroutine expect_items(buffer, start, what)
    type(upsweep_buffer), intent(in) :: buffer
    integer, intent(in) :: start(:)
    character(*), intent(in) :: what
    integer :: items(upsweep_buffer_size(buffer))
    call upsweep_read(q, buffer, items)
    call expect(all(items(:size(start)) == start), what//" on buffers")
  end subroutine

  ! These are C's, and so count from 0.
  subroutine test_buffers()
    type(upsweep_buffer) :: items, a, b, two, count
    type(upsweep_argument) :: names(1)
    integer(int64) :: found
    call upsweep_upload(q, x, items)
    call upsweep_allocate(q, UPSWEEP_INT32, 6, a)
    call upsweep_allocate(q, UPSWEEP_INT32, 6, b)
    call upsweep_allocate(q, UPSWEEP_INT32, 2, two)
    call upsweep_allocate(q, UPSWEEP_INT64, 1, count)
    names = upsweep_argument("x", items)
    call upsweep_sort(q, "x", a, names, UPSWEEP_DESCENDING, row_length=3)
    call expect_items(a, [50, 30, 10, 50, 40, 10], "sort")
    call upsweep_sort_by_key(q, "x", "i", a, b, names)
    call expect_items(b, [1, 3, 0, 4, 2, 5], "sort_by_key")
    call upsweep_lower_bound(q, "a", "x", b, [names, upsweep_argument("a", a)])
    call expect_items(b, [2, 0, 4, 0, 3, 4], "lower_bound")
    call upsweep_argsort(q, "-x", a, names)
    call expect_items(a, [2, 5, 4, 0, 1, 3], "argsort")
    call upsweep_top_k(q, "x", positions=two, arguments=names)
    call expect_items(two, [2, 5], "top_k")
    call upsweep_argmin(q, "x", two, arguments=names, row_length=3)
    call expect_items(two, [1, 0], "argmin")
    call upsweep_histogram(q, "x / 10", a, names)
    call expect_items(a, [0, 2, 0, 1, 1, 2], "histogram")
    call upsweep_reduce_by_index(q, "x", "i % 2", two, names, "min", "20")
    call expect_items(two, [20, 10], "reduce_by_index")
    call upsweep_reduce_by_offsets(q, "x", "3 * i", two, names)
    call expect_items(two, [90, 100], "reduce_by_offsets")
    call upsweep_group_by(q, "1", "x", a, b, count, names)
    call expect_items(a, [10, 30, 40, 50], "the keys of group_by")
    call expect_items(b, [2, 1, 1, 2], "group_by")
    call upsweep_unique(q, "x / 40", a, count, names)
    call expect_items(a, [0, 1, 0, 1], "unique")
    call upsweep_copy_if(q, "i", "x == 10", a, count, names)
    call expect_items(a, [1, 3], "copy_if")
    call upsweep_read(q, count, found)
    call expect(found == 2, "a count in a buffer")
    call upsweep_buffer_destroy(items)
    call upsweep_buffer_destroy(a)
    call upsweep_buffer_destroy(b)
    call upsweep_buffer_destroy(two)
    call upsweep_buffer_destroy(count)
  end subroutine

  subroutine test_errors()
    integer :: y(6), two(2), count, stat
    real :: not_a_count
    call upsweep_histogram(q, [1, 2, 0], two, stat)
    call expect_error(stat, UPSWEEP_OUT_OF_RANGE, "upsweep_histogram: item 3 of indices is 0, which is out of range for 2")
    call upsweep_reduce_by_index(q, [1, 1], [3_int64, 2_int64], two, stat=stat)
    call expect_error(stat, UPSWEEP_OUT_OF_RANGE, "item 1 of indices is 3")
    call upsweep_reduce_by_offsets(q, x, [0, 3, 6], two, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "item 1 of offsets is 0; they must start at 1")
    call upsweep_inclusive_scan_by_offsets(q, x, [1, 3, 6], y, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "item 3 of offsets is 6")
    call upsweep_reduce_by_offsets(q, x, [1, 4, 2, 7], y(:3), stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "item 3 of offsets is 2")
    call upsweep_copy_if(q, x, x > 20, two, count, stat)
    call expect_error(stat, UPSWEEP_OUT_OF_RANGE, "has 4 results, too many for an output of size 2")

    y = x
    call upsweep_copy_if(q, x, [.true.], y, count, stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "there are 6 items and 1 flags")
    call upsweep_copy_if(q, x, "x .gt. 1", y, count, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "upsweep_copy_if: condition, column 3")
    call upsweep_unique(q, x, y, not_a_count, stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "count is not an integer")
    call upsweep_argmax(q, x, not_a_count, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "position is not an integer")
    call upsweep_sort_by_key(q, y, two, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "there are 6 items and 2 values")
    call upsweep_sort(q, y, row_length=-3, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "row_length is -3")
    call upsweep_top_k(q, two, y, stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "k is 6, which is more than the 2 items")
    call upsweep_inclusive_scan(q, x, y, "exact_sum", stat=stat)
    call expect_error(stat, UPSWEEP_INVALID_ARGUMENT, "only a reduce takes exact_sum")
    call expect(all(y == x), "a refused call writes nothing")
  end subroutine

end program
