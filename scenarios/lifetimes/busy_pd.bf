badflow 1
# A PD that anything uses cannot be freed, and can be once that is gone.
vary user need create = mr "" reg_mr, qp "" create_qp, srq srq create_srq, ah ud create_ah, \
  mw mw2 alloc_mw, mkey mkey create_mkey, parent parent_domain parent_domain
needs $need

domain = alloc_pd
holder = $create pd=domain
refusal = destroy domain
memory = reg_mr pd=domain
destroy memory
destroy holder
freed = destroy domain
expect refusal result=refused
expect memory result=ok
expect freed result=ok
