badflow 1
# A counter with a member that no header defines, or whose creation fails, is refused.
needs counters, efa, virtual
vary fault arguments choice = comp_mask unknown=comp_mask "", flags unknown=flags "", type unknown=type "", \
  bytes counter_type=bytes "", dv_mask unknown=dv_mask "", dv_flags unknown=dv_flags "", \
  success_place unknown=dv_type "", error_place unknown=dv_ops "", tail unknown=tail "", short inlen=48 "", \
  command "" fail_command=1, allocation "" fail_alloc=1, direct_command success_memory=dmabuf fail_command=1

choose $choice
bad = create_counter $arguments
exact = create_counter inlen=80
longer = create_counter inlen=200
expect bad result=refused
expect exact result=ok
expect longer result=ok
