badflow 1
# A QP can be destroyed while a single-threaded CQ's session is at its completion.
needs efa, cq_ex

queue = create_cq cq_flags=single_threaded
a, b = pair cq=queue
post_recv b
post a
start_poll queue
destroy a
end_poll queue
