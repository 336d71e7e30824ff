badflow 1
# Threads may map one address to a QP at once.
needs devx, ud, model

a = create_qp type=ud
h = create_ah pd=a grh=yes
parallel
  x = map_ah h devx_queue=a
  y = map_ah h devx_queue=a
end
expect x result=ok
expect y result=ok
