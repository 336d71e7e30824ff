badflow 1
# The event of the first error is still unread when the second comes.
a, b = pair
m = reg_mr
post a op=read remote=m:0:m.rkey+1
step
connect a b
post a op=read remote=m:0:m.rkey+1
destroy a
