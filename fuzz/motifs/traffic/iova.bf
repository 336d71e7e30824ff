badflow 1
# A request to an MR whose IOVA is not its address.
weight 2
needs read
vary iova = 0, 4096, 0xfffffff8

a, b = pair
y = reg_mr pd=b iova=$iova
post a api=$api op=$one_sided remote=y:0
include pause
