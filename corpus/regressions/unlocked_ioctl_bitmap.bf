badflow 1
# Two threads note at once that the kernel lacks a method, in a bitmap that has no lock.
needs virtual

choose commands=wrapped
open_device
parallel
  create_cq
  create_cq
end
