badflow 1
# The requests before the bad one of a list are sent, with no later post to bring them along.
vary fault args = none len=8, sges "sges=a.max_send_sge+1", inline "len=a.max_inline+1 flags=signaled|inline"
vary before = 1, 2

a, b = pair
repeat 3: post_recv b len=2048
batch a api=post_send
  repeat $before: early = post a len=24
  post a $args
end
settle
expect early status=success
