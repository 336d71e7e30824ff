badflow 1
# EFA refuses unsignalled requests and flags that it lacks, and goes on working.
needs efa
vary type = srd, ud
vary api = post_send, wr
vary flag flags = silent none, fence "signaled|fence", solicited "signaled|solicited", csum "signaled|ip_csum"
vary sig_all = no, yes

a, b = pair type=$type sig_all=$sig_all
repeat 2: post_recv b
odd = post a api=$api flags=$flags
good = post a api=$api
settle
when flag!=silent: expect odd result=einval
when flag=silent sig_all=no: expect odd result=einval
when flag=silent sig_all=yes: expect odd status=success
expect good status=success
