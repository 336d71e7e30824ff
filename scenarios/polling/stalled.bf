badflow 1
# Extended polling gives each completion once, whichever way libmlx5 stalls, locks and finds its QPs.
needs mlx5, cq_ex
vary stall variables = none "env_stall=no", fixed "env_stall=yes", adaptive "env_stall=yes env_stall_loops=-1"
vary version = 0, 1
vary lock cq_flags = yes none, no single_threaded
vary clock readers = no "byte_len|qp_num", yes "byte_len|qp_num|wallclock"
when version=0: needs virtual
when clock=yes: needs timestamp

when version=0: choose cqe_version_0=yes
open_device $variables
queue = create_cq via=ex cq_flags=$cq_flags readers=$readers
a, b = pair cq=queue
empty = start_poll queue
repeat 3: w = post a op=write
settle poll=no
start_poll queue
end_poll queue
start_poll queue
next_poll queue
past = next_poll queue
end_poll queue
expect empty result=enoent
expect past result=enoent
expect w status=success completions=3
