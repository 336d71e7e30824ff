badflow 1
# Of the messages that wait for one buffer, the small ones are copied there last, out of their CQEs.
srq1 = create_srq max_wr=2
a, b = pair srq=srq1
mr1 = reg_mr
repeat 3
  post a
  settle
  repeat srq1.max_wr+1
    post_recv srq1 sge=mr1:4:65537
  end
  repeat srq1.max_wr
    post a len=1
  end
end
