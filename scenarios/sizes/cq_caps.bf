badflow 1
# A CQ has as many entries as it asks for, up to the device's limit, on a vector that exists.
vary via = plain, ex
vary size args = one "cqe=1", odd "cqe=1000", zero "cqe=0", over "cqe=dev.max_cqe+1", most "cqe=2^31-1", \
  last_vector "vector=dev.vectors-1", no_vector "vector=dev.vectors"
when via=ex: needs cq_ex

queue = create_cq via=$via $args
when size=one|odd|last_vector: expect queue result=ok
when size=zero: expect queue result=ok|einval
when size=odd: expect queue cqe>=1000
when size!=one|odd|zero|last_vector: expect queue result=refused
