badflow 1
# An error of a DevX queue reaches each subscriber once, by its cookie or its eventfd, and no other.
needs devx
vary channel bytes = event_channel 72, cookie_channel 8
vary by = cookie, eventfd
vary cause = access, overrun, none

events = create_devx devx_object=$channel
when cause=overrun: q = create_cq via=devx cqe=3
when cause=overrun: a, b = pair type=devx cq=q
when cause!=overrun: a, b = pair type=devx
bystander = create_qp type=devx
subscribe_devx events devx_queue=bystander devx_cookie=1
when by=cookie cause!=overrun: subscribe_devx events devx_queue=b devx_cookie=0xfedcba9876543210
when by=cookie cause=overrun: subscribe_devx events devx_queue=q devx_cookie=0xfedcba9876543210
when by=eventfd cause!=overrun: subscribe_devx events devx_queue=b devx_events=qp_access_err by_eventfd=yes
when by=eventfd cause=overrun: subscribe_devx events devx_queue=q by_eventfd=yes
mr = reg_mr pd=b
when cause=access: post a op=write remote=mr:0:mr.rkey+1
when cause=none: post a op=write remote=mr:0
when cause=overrun: repeat 8: post a op=write remote=mr:0
when cause=overrun: settle poll=no query=no
when cause!=overrun: settle
when by=cookie cause!=none: short = read_devx events out_len=$bytes-1
first = read_devx events out_len=$bytes
second = read_devx events
when by=cookie cause!=none: expect short result=einval
when by=cookie cause!=none: expect first devx_cookie=0xfedcba9876543210 answer_len=$bytes
when by=eventfd cause!=none: expect first result=eagain eventfd_count=1
when cause=none: expect first result=eagain eventfd_count=0
expect second result=eagain eventfd_count=0
