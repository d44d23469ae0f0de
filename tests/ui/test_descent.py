def test_the_opening_example_converges(student):
    student.run_to_end()
    assert student.status.startswith("Converged")
