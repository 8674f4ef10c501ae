# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.

