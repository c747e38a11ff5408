! What the Fortran tests assert with. A failure stops the program.
module checks
  use upsweep
  implicit none

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print "(4a)", "FAILED: ", what, "; the last error is: ", upsweep_last_error()
    error stop 2
  end subroutine

  subroutine expect_error(stat, expected, words)
    integer, intent(in) :: stat, expected
    character(*), intent(in) :: words
    call expect(stat == expected, "the status for "//words)
    call expect(index(upsweep_last_error(), words) > 0, words)
  end subroutine

end module
