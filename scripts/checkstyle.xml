<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
  <module name="FileTabCharacter"/>
  <module name="NewlineAtEndOfFile"/>
  <module name="LineLength"><property name="max" value="120"/></module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="RedundantImport"/>
    <module name="ConstantName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="ParameterName"/>
    <module name="TypeName"/>
    <module name="NeedBraces"/>
    <module name="LeftCurly"/>
    <module name="RightCurly"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="Indentation"/>
    <module name="WhitespaceAfter"/>
    <module name="WhitespaceAround"/>
    <module name="OperatorWrap"/>
    <module name="ModifierOrder"/>
    <module name="RedundantModifier"/>
    <module name="MissingOverride"/>
    <module name="MissingSwitchDefault"/>
    <module name="FallThrough"/>
    <module name="EqualsAvoidNull"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="OneStatementPerLine"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="OneTopLevelClass"/>
    <module name="HideUtilityClassConstructor"/>
    <module name="UpperEll"/>
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="MissingJavadocType"><property name="scope" value="package"/></module>
  </module>
</module>
