badflow 1
# A request through an imported MR, of which one handle may go first.
weight 2
needs import
vary way = destroy, unimport
vary handle = y, z

a, b = pair
y = reg_mr pd=b
z = import_mr y
post a api=$api op=$one_sided remote=z:0
include pause
$way $handle
post a api=$api op=$one_sided remote=z:0
