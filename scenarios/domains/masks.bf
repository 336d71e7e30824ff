badflow 1
# A domain with a bit in its comp_mask that no header defines is refused.
needs parent_domain
vary object bad good = thread "alloc_td extra_mask=1" alloc_td, \
  next_bit "parent_domain domain_flags=8" "parent_domain domain_flags=pd_context", \
  top_bit "parent_domain domain_flags=0x80000000" parent_domain

refused = $bad
parent_domain domain_flags=unprotected
parent_domain allocator=own
made = $good
expect refused result=refused
when object=thread|top_bit: expect made result=ok
expect made result=ok if=mlx5
expect made result=ok if=efa
