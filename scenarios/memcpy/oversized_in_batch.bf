badflow 1
# An oversized memcpy drops its whole batch, and the requests around the batch are unharmed.
needs memcpy
vary where before after = first 0 1, middle 1 1, last 1 0
vary with request = memcpy "post_memcpy a", write "post a op=write"
vary size len = fits 256, over dev.max_memcpy+1

a, b = pair
first = $request
all = batch a api=wr
  repeat $before: early = $request
  copy = post_memcpy a len=$len
  repeat $after: late = $request
end
last = $request
settle
when size=fits: expect copy status=success data=copy
when size=over: expect all result=einval
when size=over where!=first: expect early completions=0 unchanged=yes
when size=over where!=last: expect late completions=0 unchanged=yes
expect first status=success data=first
expect last status=success data=last
