badflow 1
# A null MR at one end of a request.
weight 2
needs null_mr
vary use = gather, receive, read

a, b = pair
x = alloc_null_mr pd=a
y = alloc_null_mr pd=b
when use=gather: post a api=$api op=write sge=x:0:$len
when use=read: post a api=$api op=read sge=x:0:$len
when use=receive: post_recv b sge=y:0:$len
when use=receive: post a api=$api len=$len
include pause
