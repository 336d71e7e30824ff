badflow 1
# An SRQ is created with at least what it asks for, and not above the device's limits.
needs srq
vary via = plain, ex
vary size args = least "max_wr=1 max_sge=1", odd "max_wr=100 max_sge=5", deep "max_wr=dev.max_srq_wr*2+2", \
  wide "max_sge=dev.max_srq_sge*2+2", most "max_wr=2^32-1"

shared = create_srq via=$via $args
when size=least: expect shared max_wr>=1 max_sge>=1
when size=odd: expect shared max_wr>=100 max_sge>=5
when size!=least|odd: expect shared result=refused
