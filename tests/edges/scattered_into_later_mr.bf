badflow 1
# The poll copies a byte to an address that has become watched memory since the post.
srq1 = create_srq
a, b = pair srq=srq1
c, d = pair srq=srq1
post c len=1
post a
connect a b
mr1 = reg_mr len=1
repeat srq1.max_wr+1
  post_recv srq1 sge=mr1:512:200
end
mr2 = reg_mr
