badflow 1
# An aborted batch leaves no trace, wherever in the ring it stood.
needs wr_api
vary type = reliable, ud
vary size = 0, 1, 4
vary before = 0, 3, 15
vary shape args = sge "len=64", inline "len=24 flags=signaled|inline"
omit size=0 shape=inline

a, b = pair type=$type max_send_wr=16 max_recv_wr=32
repeat $before+2: post_recv b
repeat $before: post a api=wr
settle
batch a api=wr finish=abort
  repeat $size: dropped = post a $args
end
next = post a api=wr len=48
settle
when size!=0: expect dropped completions=0
expect next status=success
