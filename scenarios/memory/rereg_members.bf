badflow 1
# After a re-registration an MR's members are the new ones, and after a refused one the old.
needs rereg_mr
vary step args code = all "pd=other offset=64 len=128 access=local_write" ok, \
  unknown_flag change=8 input, empty "offset=64 len=0" input, \
  rights "pd=other offset=64 len=128 access=remote_write" cmd, \
  paged access=local_write|on_demand ok
when step=all: needs !rxe
when step=paged: needs odp, mlx5

other = alloc_pd
memory = reg_mr len=1000
again = rereg_mr memory $args
expect again rereg_code=$code
when step=all: expect again mr_length=128
when step!=all: expect again mr_length=1000
