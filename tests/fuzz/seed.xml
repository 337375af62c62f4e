<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2"><model>
<listOfFunctionDefinitions><functionDefinition id="f"><math><lambda><bvar><ci>x</ci></bvar>
<piecewise><piece><ci>x</ci><apply><gt/><ci>x</ci><cn type="e-notation">1<sep/>-1</cn></apply></piece><otherwise><pi/></otherwise></piecewise>
</lambda></math></functionDefinition></listOfFunctionDefinitions>
<listOfCompartments><compartment id="c" size="2"/></listOfCompartments>
<listOfSpecies>
<species id="A" compartment="c" initialConcentration="5"/>
<species id="B" compartment="c" initialAmount="1" hasOnlySubstanceUnits="true" boundaryCondition="false"/>
</listOfSpecies>
<listOfParameters><parameter id="k" value="1"/><parameter id="y"/></listOfParameters>
<listOfInitialAssignments><initialAssignment symbol="B"><math><ci>A</ci></math></initialAssignment></listOfInitialAssignments>
<listOfRules><assignmentRule variable="y"><math><apply><exp/><csymbol definitionURL="http://www.sbml.org/sbml/symbols/time"/></apply></math></assignmentRule></listOfRules>
<listOfReactions><reaction id="r" reversible="true">
<listOfReactants><speciesReference species="A" stoichiometry="2"/></listOfReactants>
<listOfProducts><speciesReference species="B"/></listOfProducts>
<kineticLaw><math><apply><minus/><apply><times/><ci>k</ci><ci>y</ci><apply><ci>f</ci><ci>A</ci></apply></apply><apply><divide/><ci>B</ci><ci>j</ci></apply></apply></math>
<listOfLocalParameters><localParameter id="j" value="3"/></listOfLocalParameters></kineticLaw>
</reaction></listOfReactions>
<listOfEvents><event id="e" useValuesFromTriggerTime="true">
<trigger initialValue="false" persistent="true"><math><apply><geq/><ci>y</ci><cn>2</cn></apply></math></trigger>
<priority><math><cn>1</cn></math></priority>
<listOfEventAssignments><eventAssignment variable="k"><math><cn type="rational">1<sep/>2</cn></math></eventAssignment></listOfEventAssignments>
</event></listOfEvents>
</model></sbml>
