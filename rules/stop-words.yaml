# The words that say nothing of a query's subject, by the name of the stemmer for their language. A query is read in
# the language that has the most of its words, and a tie goes to the first. Write them in lower case, without accents
# or apostrophes.

English: >-
  a about all am an and any are as at be been but by can could do does each ever every for from has have i if im in into
  is it its just me must my need needs now of on or our said should so some sure that the their them then there these
  they this those to up us user very want was we were what when will with would you your youre
Spanish: >-
  a al archivo archivos carpeta con de del dije directorio el en es eso esta este esto la las le lo los me mi o para
  pero por que se siempre sobre son su te tu un una usa usar uses utiliza y
Portuguese: a as com da das de do dos e em eu isso mas na nas no nos o os para que sempre um uma voce
French: a au aux avec dans de des du en est et il je la le les mais pour que sur toujours tu un une
German: aber auf aus das dem den der die du ein eine einen es fur ich im immer ist mit und von zu
