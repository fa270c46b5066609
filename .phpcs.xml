<?xml version="1.0"?>
<ruleset name="Seam">
    <arg name="extensions" value="php"/>
    <!-- A test script is one file, which both declares its classes and runs. -->
    <rule ref="PSR12">
        <exclude name="PSR1.Classes.ClassDeclaration"/>
        <exclude name="PSR1.Files.SideEffects"/>
    </rule>
    <rule ref="Generic.Files.LineLength">
        <properties>
            <property name="lineLimit" value="100"/>
        </properties>
    </rule>
</ruleset>
