"The workloads of test_cog.py. Each of the methods in the last part is a program."

FullBlock >> value  <primitive: 207>
FullBlock >> value: argument  <primitive: 207>
FullBlock >> value: first value: second  <primitive: 207>

Shop >> quit  <primitive: 113>
Shop >> collectGarbage  <primitive: 130>
Shop >> yield  <primitive: 167>
Shop >> sleep: microseconds  <primitive: 230>
Shop >> parameter: index  <primitive: 254>
Shop >> with: arguments executeMethod: method  <primitive: 188>
Shop >> open: name writable: flag  <primitive: 'primitiveFileOpen' module: 'FilePlugin'>
Shop >> close: file  <primitive: 'primitiveFileClose' module: 'FilePlugin'>
Shop >> write: file from: bytes at: start count: count
    <primitive: 'primitiveFileWrite' module: 'FilePlugin'>
Shop >> hash: bytes from: start
    <primitive: 'primitiveStringHash' module: 'MiscPrimitivePlugin'>

Shop >> note: index in: bytes
    | number |
    number := self parameter: index.
    1 to: 7 do: [:place |
        bytes at: index * 8 + place put: number \\ 256.
        number := number // 256]

"Writes some of the VM's parameters to a file, each in the word of its index."
Shop >> writeParameters
    | bytes file |
    bytes := Bytes basicNew: 512.
    7 to: 11 do: [:index | self note: index in: bytes].
    42 to: 46 do: [:index | self note: index in: bytes].
    56 to: 63 do: [:index | self note: index in: bytes].
    file := self open: 'parameters' writable: true.
    self write: file from: bytes at: 1 count: 512.
    self close: file

Shop >> finish  self writeParameters. self quit

Shop >> churn
    | sum |
    sum := 0.
    1 to: 2000 do: [:i | sum := sum + i bitAnd: 255].
    ^sum

Shop >> light  self churn
Shop >> heavy  self churn. self churn

Shop class >> stock: shop  shop churn

Shop >> slowly
    <interpreted>
    | sum |
    sum := 0.
    1 to: 200 do: [:i | sum := sum + i bitAnd: 255].
    ^sum

Shop >> slowCaller  <interpreted>  self churn. self slowly
Shop >> visit: block  ^block value: 1

Shop >> blocks
    self visit: [:each | self churn].
    self visit: [:each | self visit: [:inner | self light]]

Shop >> slowBlock  <interpreted>  self visit: [:each | self slowly]

Shop >> descend: depth
    depth = 0 ifTrue: [1 to: 200 do: [:i | self churn]] ifFalse: [self slowDescend: depth - 1]

Shop >> slowDescend: depth  <interpreted>  self descend: depth

"The second loop does three times the work of the first."
Shop >> twoLoops
    | sum |
    sum := 0.
    1 to: 10000 do: [:i | sum := sum + i bitAnd: 255].
    self yourself.
    1 to: 30000 do: [:i | sum := sum + i bitAnd: 255].
    ^sum

Shop >> hashing: bytes  self hash: bytes from: 1
Shop >> slowHashing: bytes  <interpreted>  self hash: bytes from: 1

Shop >> allocate: count
    | kept |
    kept := Array basicNew: count.
    1 to: count do: [:i | kept at: i put: (Array basicNew: 4)].
    ^kept

Shop >> collectAt: depth
    depth = 0 ifTrue: [self collectGarbage] ifFalse: [self collectAt: depth - 1]

"Its last send is never reached."
Shop >> guard: flag
    self yourself.
    flag ifTrue: [^1].
    ^self neverSent

Shop >> escape  self visit: [:each | self churn. ^each]

"A copy of a method is young, so each scavenge moves it."
Shop >> runCopyOf: selector
    | method |
    method := (Shop lookupSelector: selector) basicCopy.
    1 to: 20 do: [:i |
        self with: (Array basicNew: 0) executeMethod: method.
        self allocate: 500]

"These two run the image's own code."
Shop >> sortNumbers
    | numbers |
    numbers := Array new: 500.
    1 to: 500 do: [:i | numbers at: i put: i * 7919 \\ 1009].
    numbers sort: [:a :b | a <= b]

Shop >> countWords
    | counts |
    counts := Dictionary new.
    1 to: 200 do: [:i | counts at: (i * i) printString put: i].
    ^counts inject: 0 into: [:sum :each | sum + each]

"Programs"

Shop >> shares
    1 to: 100 do: [:round |
        1 to: 300 do: [:i | self light].
        1 to: 300 do: [:i | self heavy]].
    self finish

Shop >> guarded
    1 to: 20000000 do: [:round | self guard: true].
    self finish

Shop >> library
    1 to: 600 do: [:round | 2 benchmark. 20 benchFib. self sortNumbers. self countWords].
    self finish

Shop >> storm
    1 to: 60 do: [:round |
        self fill. self sortNumbers. self countWords. self blocks. self slowBlock. self escape.
        self runCopyOf: #blocks. self slowHashing: 'word'. self descend: 300. self yield.
        round \\ 20 = 0 ifTrue: [self collectAt: 10]].
    self finish

Shop >> otherStorm
    [true] whileTrue: [self descend: 50. self countWords. self yield]

Shop >> kinds
    1 to: 6000 do: [:round |
        self light. self heavy. self slowCaller. self blocks. self slowBlock. Shop stock: self].
    self finish

Shop >> deep
    1 to: 300 do: [:round | self descend: 200].
    self finish

Shop >> primitives
    | bytes |
    bytes := Bytes basicNew: 20000.
    1 to: 4000 do: [:round | self hashing: bytes. self slowHashing: bytes].
    self finish

Shop >> garbage
    | kept |
    1 to: 6 do: [:round |
        kept := self allocate: 300000.
        self allocate: 300000.
        self collectAt: 100].
    self finish

"The test adds the method fill, which runs more code than the code zone holds."
Shop >> compacting
    1 to: 40 do: [:round | self fill. 1 to: 80 do: [:i | self twoLoops]].
    self finish

Shop >> ping
    1 to: 30000 do: [:round | self light. self yield].
    self finish

Shop >> pong
    [true] whileTrue: [self heavy. self yield]

Shop >> nap  self sleep: 5000

Shop >> napping
    1 to: 100 do: [:round | self nap].
    self finish

Shop >> forever
    self writeParameters.
    [true] whileTrue: [1 to: 300 do: [:round | self light. self heavy. self slowCaller]]
