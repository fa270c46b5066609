proc tree {depth} {
    if {[incr depth -1] < 0} { return {} }
    list [tree $depth] [tree $depth]
}
proc size {tree} {
    if {![llength $tree]} { return 0 }
    expr {1 + [size [lindex $tree 0]] + [size [lindex $tree 1]]}
}
for {set round 0} {$round < 12} {incr round} { incr sum [size [tree 15]] }
puts $sum
