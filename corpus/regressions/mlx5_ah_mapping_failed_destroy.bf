badflow 1
# An address handle whose mapping cannot be destroyed does not lose it.
needs devx, virtual, ud, infiniband

a = create_qp type=ud
h = create_ah pd=a grh=yes
map_ah h devx_queue=a
choose fail_destroy=1
destroy h
