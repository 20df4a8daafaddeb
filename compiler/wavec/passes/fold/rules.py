"""The algebraic rules, one per line: `pattern -> result`, then the float freedoms that the rewrite needs.

A lower-case letter matches any value, and `#c` any constant. A number matches a constant with that value in every lane.
Operands of commutative operations match in either order. An operation nested in a result is evaluated at once, so it
takes constants alone, and no rule can add an instruction.
"""

from typing import Final

INTEGER_RULES: Final = """
(IAdd a 0) -> a
(IAdd (IAdd a #b) #c) -> (IAdd a (IAdd b c))
(IAdd (ISub a #b) #c) -> (IAdd a (ISub c b))
(IAdd (ISub #a b) #c) -> (ISub (IAdd a c) b)
(IAdd (ISub a b) b) -> a
(IAdd a (SNegate b)) -> (ISub a b)
(ISub a 0) -> a
(ISub a a) -> 0
(ISub 0 a) -> (SNegate a)
(ISub (IAdd a b) b) -> a
(ISub (IAdd a #b) #c) -> (IAdd a (ISub b c))
(ISub (ISub a #b) #c) -> (ISub a (IAdd b c))
(ISub #a (IAdd b #c)) -> (ISub (ISub a c) b)
(ISub a (SNegate b)) -> (IAdd a b)
(SNegate (SNegate a)) -> a
(SNegate (ISub a b)) -> (ISub b a)
(IMul a 0) -> 0
(IMul a 1) -> a
(IMul a -1) -> (SNegate a)
(IMul (IMul a #b) #c) -> (IMul a (IMul b c))
(UDiv a 1) -> a
(SDiv a 1) -> a
(UMod a 1) -> 0
(ShiftLeftLogical a 0) -> a
(ShiftRightLogical a 0) -> a
(ShiftRightArithmetic a 0) -> a
(BitwiseAnd a 0) -> 0
(BitwiseAnd a -1) -> a
(BitwiseAnd a a) -> a
(BitwiseAnd (BitwiseAnd a #b) #c) -> (BitwiseAnd a (BitwiseAnd b c))
(BitwiseOr a 0) -> a
(BitwiseOr a -1) -> -1
(BitwiseOr a a) -> a
(BitwiseOr (BitwiseOr a #b) #c) -> (BitwiseOr a (BitwiseOr b c))
(BitwiseXor a 0) -> a
(BitwiseXor a a) -> 0
(BitwiseXor (BitwiseXor a #b) #c) -> (BitwiseXor a (BitwiseXor b c))
(Not (Not a)) -> a
(IEqual a a) -> true
(INotEqual a a) -> false
(INotEqual (Select a 1 0) 0) -> a
(IEqual (Select a 1 0) 1) -> a
(IEqual (Select a 1 0) 0) -> (LogicalNot a)
(ULessThan a 0) -> false
(ULessThan a a) -> false
(SLessThan a a) -> false
(UGreaterThanEqual a 0) -> true
"""

BOOLEAN_RULES: Final = """
(LogicalAnd a true) -> a
(LogicalAnd a false) -> false
(LogicalAnd a a) -> a
(LogicalOr a false) -> a
(LogicalOr a true) -> true
(LogicalOr a a) -> a
(LogicalEqual a true) -> a
(LogicalEqual a false) -> (LogicalNot a)
(LogicalNotEqual a false) -> a
(LogicalNotEqual a true) -> (LogicalNot a)
(LogicalNot (LogicalNot a)) -> a
(LogicalNot (IEqual a b)) -> (INotEqual a b)
(LogicalNot (INotEqual a b)) -> (IEqual a b)
(LogicalNot (ULessThan a b)) -> (UGreaterThanEqual a b)
(LogicalNot (ULessThanEqual a b)) -> (UGreaterThan a b)
(LogicalNot (UGreaterThan a b)) -> (ULessThanEqual a b)
(LogicalNot (UGreaterThanEqual a b)) -> (ULessThan a b)
(LogicalNot (SLessThan a b)) -> (SGreaterThanEqual a b)
(LogicalNot (SLessThanEqual a b)) -> (SGreaterThan a b)
(LogicalNot (SGreaterThan a b)) -> (SLessThanEqual a b)
(LogicalNot (SGreaterThanEqual a b)) -> (SLessThan a b)
(Select true a b) -> a
(Select false a b) -> b
(Select a b b) -> b
(Select a true false) -> a
(Select a false true) -> (LogicalNot a)
(Select a b false) -> (LogicalAnd a b)
(Select a true b) -> (LogicalOr a b)
(Select a b a) -> (LogicalAnd a b)
(Select a a b) -> (LogicalOr a b)
(Select (LogicalNot a) b c) -> (Select a c b)
"""

FLOAT_RULES: Final = """
(FAdd a -0.0) -> a : ordinary
(FAdd a 0.0) -> a : nsz
(FAdd a (FNegate b)) -> (FSub a b) : ordinary
(FAdd (FAdd a #b) #c) -> (FAdd a (FAdd b c)) : reassoc nsz
(FSub a 0.0) -> a : ordinary
(FSub -0.0 a) -> (FNegate a) : ordinary
(FSub 0.0 a) -> (FNegate a) : nsz
(FSub a (FNegate b)) -> (FAdd a b) : ordinary
(FNegate (FNegate a)) -> a : ordinary
(FNegate (FSub a b)) -> (FSub b a) : nsz
(FNegate (FMul a #b)) -> (FMul a (FNegate b)) : ordinary
(FMul a 1.0) -> a : ordinary
(FMul a -1.0) -> (FNegate a) : ordinary
(FMul a 0.0) -> 0.0 : nnan ninf nsz
(FMul (FNegate a) (FNegate b)) -> (FMul a b) : ordinary
(FMul (FNegate a) #b) -> (FMul a (FNegate b)) : ordinary
(FMul (FMul a #b) #c) -> (FMul a (FMul b c)) : reassoc
(FDiv a 1.0) -> a : ordinary
(Dot a 0.0) -> 0.0 : nnan ninf nsz
(VectorTimesScalar a 1.0) -> a : ordinary
(VectorTimesScalar a -1.0) -> (FNegate a) : ordinary
(VectorTimesScalar a 0.0) -> 0.0 : nnan ninf nsz
(VectorTimesScalar 0.0 a) -> 0.0 : nnan ninf nsz
"""
