badflow 1
# A buffer that the context's allocator refuses is an injected failure too.
context1 = open_device
set_context_attr context1 refused_buffer=1
pd1 = parent_domain allocator=alternate
srq1 = create_srq pd=pd1
