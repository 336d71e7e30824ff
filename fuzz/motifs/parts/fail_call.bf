badflow 1
# Has a virtual NIC fail a later command, mapping, allocation or protection from forks.
vary what weight = command 3, mmap 3, alloc 3, fork 1
vary nth_command weight = 1 2, 2 1, 3 1, 4 1, 5 1, 7 1
vary nth_mmap = 1..4
vary nth_alloc = 1..8, 10, 12

when what=command: choose fail_command=$nth_command
when what=mmap: choose fail_mmap=$nth_mmap
when what=alloc: choose fail_alloc=$nth_alloc
when what=fork: choose fail_fork=$nth_mmap
