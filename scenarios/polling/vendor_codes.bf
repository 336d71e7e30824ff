badflow 1
# A failed completion has the device's own code, by each way to poll.
needs model
vary cq = plain, ex
vary fault mlx5 efa = lkey 0x52 5, rkey 0x88 7, flush 0xf9 1

near = create_cq via=$cq
a, b = pair cq=near
mine = reg_mr pd=a
theirs = reg_mr pd=b
when fault=lkey: w = post a op=write sge=mine:mine.end:64
when fault=rkey: w = post a op=write remote=theirs:theirs.end
when fault=flush: w = post_recv a
when fault=flush: modify_qp a state=err
settle
expect w vendor_err=$mlx5 if=mlx5
expect w vendor_err=$efa if=efa
