badflow 1
# Extended polling gives each completion once, whatever else is called inside the session.
needs cq_ex
vary between action = nothing "", send "post a", receive "post_recv a", query "query_qp a", \
  register "reg_mr", create "create_qp cq=queue", fail "modify_qp a state=err"
vary taken = 0, 1, 3
vary flags = none, single_threaded
when between=create: needs !efa
when flags=single_threaded: needs !efa

queue = create_cq via=ex cq_flags=$flags
a, b = pair cq=queue
repeat 8: post_recv b
repeat 3: w = post a
settle poll=no
start_poll queue
$action
repeat $taken: next_poll queue
end_poll queue
settle
expect w status=success completions=3
