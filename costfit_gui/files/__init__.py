"""Reads and writes files: tables, labs, gradebooks, students' histories and exports."""
