badflow 1
# An mkey is configured among other requests, in a batch that may be aborted.
weight 2
needs mkey
vary aborts ending = no "", yes finish=abort

a, b = pair
k = create_mkey pd=a
batch a api=wr $ending
	when maybe=yes: post a op=$one_sided
	include mkey_layout
	when maybe=yes: post a op=$one_sided
end
settle
include use_mkey
