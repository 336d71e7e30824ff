badflow 1
# An mkey may lie over another, and a request may use it in the batch that configures it.
needs mkey
vary use = same_batch, later
vary depth top = one inner, two outer

a, b = pair scatter=off
inner = create_mkey pd=a
outer = create_mkey pd=a
r = post_recv b
batch a
  post_mkey a mkey=inner len=64 sges=3
  when depth=two: post_mkey a mkey=outer sge=inner:32:32 sge=inner:0:32
  when use=same_batch: w = post a sge=$top:0:64
end
when use=later: settle
when use=later: w = post a api=wr sge=$top:0:64
settle
expect r status=success data=w
